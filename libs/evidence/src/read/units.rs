//! The words and signs for scales, currencies and measures. Words are given in lower case.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Plain,
    Percent,
    /// The share of a price that is left to pay, in percent: 80 for `八折`.
    PricePaid,
    /// By its sign, so all dollars are one currency, as are yen and yuan.
    Money(char),
    Measure(Measure),
    Ordinal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Measure {
    Millisecond, Second, Minute, Hour, Day, Week, Month, Year, Decade,
    Millimetre, Centimetre, Metre, Kilometre, Inch, Foot, Yard, Mile,
    Milligram, Gram, Kilogram, Tonne, Ounce, Pound,
    Millilitre, Litre, Teaspoon, Tablespoon, Cup, Gallon,
    Kilobyte, Megabyte, Gigabyte, Terabyte,
    Celsius, Fahrenheit,
    Star,
}

use Measure::*;

/// Measures that convert into each other, with their sizes.
#[rustfmt::skip]
const FAMILIES: [&[(Measure, f64)]; 6] = [
    &[(Millisecond, 0.001), (Second, 1.0), (Minute, 60.0), (Hour, 3600.0), (Day, 86_400.0), (Week, 604_800.0)],
    &[(Day, 12.0 / 365.0), (Month, 1.0), (Year, 12.0), (Decade, 120.0)],
    &[(Millimetre, 0.001), (Centimetre, 0.01), (Metre, 1.0), (Kilometre, 1000.0),
      (Inch, 0.0254), (Foot, 0.3048), (Yard, 0.9144), (Mile, 1609.344)],
    &[(Milligram, 0.001), (Gram, 1.0), (Kilogram, 1000.0), (Tonne, 1e6), (Ounce, 28.349_523_125), (Pound, 453.592_37)],
    &[(Millilitre, 1.0), (Litre, 1000.0), (Teaspoon, 5.0), (Tablespoon, 15.0), (Cup, 240.0), (Gallon, 3785.41)],
    &[(Kilobyte, 1.0), (Megabyte, 1e3), (Gigabyte, 1e6), (Terabyte, 1e9)],
];

impl Measure {
    /// Whether one of `words` is its name.
    pub fn is_named_in(self, words: &str) -> bool {
        crate::words::words(words).any(|(_, word)| match crate::words::Lower::new(word).as_str() {
            "degree" | "degrees" | "deg" => matches!(self, Celsius | Fahrenheit),
            "rating" | "rated" | "score" => self == Star,
            word => unit_word(word) == Some(Unit::Measure(self)),
        })
    }

    /// Each other measure of the same thing, with the factor and the offset that convert a value to it.
    pub fn conversions(self) -> Vec<(Measure, f64, f64)> {
        match self {
            Celsius => return vec![(Fahrenheit, 1.8, 32.0)],
            Fahrenheit => return vec![(Celsius, 1.0 / 1.8, -32.0 / 1.8)],
            _ => {}
        }
        let within = |family: &'static [(Measure, f64)]| {
            let own = family.iter().find(|member| member.0 == self)?.1;
            Some(family.iter().filter(move |other| other.0 != self).map(move |&(other, size)| (other, own / size, 0.0)))
        };
        FAMILIES.into_iter().filter_map(within).flatten().collect()
    }
}

pub fn scale_word(word: &str) -> Option<f64> {
    Some(match word {
        "hundred" => 1e2,
        "thousand" | "tausend" | "tsd" | "mille" | "тыс" => 1e3,
        "lakh" | "lakhs" => 1e5,
        "million" | "millions" | "mn" | "mln" | "mio" | "millionen" | "millones" | "millón" | "milhões" | "milioni"
        | "miljoen" | "млн" => 1e6,
        "crore" | "crores" => 1e7,
        "billion" | "bn" | "bln" | "mrd" | "milliarde" | "milliarden" | "milliard" | "milliards" | "bilhões"
        | "miliardi" | "miljard" | "млрд" => 1e9,
        "trillion" | "tn" | "trn" | "billionen" => 1e12,
        _ => return None,
    })
}

pub fn scale_letter(word: &str) -> Option<f64> {
    Some(match word {
        "k" => 1e3,
        "m" | "mm" => 1e6,
        "b" => 1e9,
        "t" => 1e12,
        _ => return None,
    })
}

pub fn scale_character(character: &str) -> Option<f64> {
    Some(match character {
        "千" | "천" => 1e3,
        "万" | "萬" | "만" => 1e4,
        "亿" | "億" | "억" => 1e8,
        _ => return None,
    })
}

pub fn currency_sign(sign: char) -> Option<Unit> {
    match sign {
        '$' | '€' | '£' | '¥' | '₹' | '₩' | '₽' => Some(Unit::Money(sign)),
        '￥' => Some(Unit::Money('¥')),
        _ => None,
    }
}

pub fn currency_word(word: &str) -> Option<Unit> {
    Some(Unit::Money(match word {
        "usd" | "cad" | "aud" | "hkd" | "sgd" | "dollar" | "dollars" | "bucks" | "dólares" => '$',
        "eur" | "euro" | "euros" => '€',
        "gbp" => '£',
        "cny" | "rmb" | "jpy" | "yuan" | "yen" => '¥',
        "inr" | "rs" | "rupees" => '₹',
        "chf" | "francs" => '₣',
        _ => return None,
    }))
}

/// A unit that is written after its number.
pub fn unit_word(word: &str) -> Option<Unit> {
    Some(Unit::Measure(match word {
        "percent" | "pct" | "pp" | "prozent" | "prozentpunkte" | "prozentpunkten" | "procent" => {
            return Some(Unit::Percent);
        }
        "ms" | "millisecond" | "milliseconds" => Millisecond,
        "sec" | "secs" | "second" | "seconds" => Second,
        "min" | "mins" | "minute" | "minutes" => Minute,
        "h" | "hr" | "hrs" | "hour" | "hours" => Hour,
        "day" | "days" => Day,
        "week" | "weeks" => Week,
        "month" | "months" => Month,
        "yr" | "yrs" | "year" | "years" => Year,
        "decade" | "decades" => Decade,
        "mm" | "millimeter" | "millimeters" | "millimetres" => Millimetre,
        "cm" | "centimeter" | "centimeters" | "centimetres" => Centimetre,
        "m" | "meter" | "meters" | "metre" | "metres" => Metre,
        "km" | "kilometer" | "kilometers" | "kilometre" | "kilometres" => Kilometre,
        "inch" | "inches" => Inch,
        "ft" | "foot" | "feet" => Foot,
        "yard" | "yards" => Yard,
        "mile" | "miles" => Mile,
        "mg" | "milligram" | "milligrams" => Milligram,
        "g" | "gram" | "grams" => Gram,
        "kg" | "kilo" | "kilos" | "kilogram" | "kilograms" => Kilogram,
        "ton" | "tons" | "tonne" | "tonnes" => Tonne,
        "oz" | "ounce" | "ounces" => Ounce,
        "lb" | "lbs" | "pound" | "pounds" => Pound,
        "ml" | "milliliters" | "millilitres" => Millilitre,
        "liter" | "liters" | "litre" | "litres" => Litre,
        "tsp" | "teaspoon" | "teaspoons" => Teaspoon,
        "tbsp" | "tablespoon" | "tablespoons" => Tablespoon,
        "cup" | "cups" => Cup,
        "gallon" | "gallons" => Gallon,
        "star" | "stars" | "sterne" | "sternen" => Star,
        "kb" => Kilobyte,
        "mb" | "megabytes" => Megabyte,
        "gb" | "gigabytes" => Gigabyte,
        "tb" | "terabytes" => Terabyte,
        _ => return currency_word(word),
    }))
}

/// Units that are a multiple of another.
pub const MULTIPLES: [(&[&str], f64, Unit); 2] =
    [(&["bps", "basis points"], 0.01, Unit::Percent), (&["t€", "teur"], 1e3, Unit::Money('€'))];

/// Units that are not one word of letters. Where one begins another, the longer comes first.
#[rustfmt::skip]
pub const PHRASES: [(&[&str], Unit); 17] = [
    (&["%", "per cent", "percentage points", "percentage point", "por ciento", "pour cent", "个百分点"], Unit::Percent),
    (&["美元", "美金", "港元"], Unit::Money('$')),
    (&["欧元"], Unit::Money('€')),
    (&["英镑"], Unit::Money('£')),
    (&["元", "块钱", "人民币", "日元", "円"], Unit::Money('¥')),
    (&["°c", "° c", "ºc", "℃", "degrees celsius", "degrees c", "摄氏度"], Unit::Measure(Celsius)),
    (&["°f", "° f", "ºf", "℉", "degrees fahrenheit", "degrees f"], Unit::Measure(Fahrenheit)),
    (&["秒"], Unit::Measure(Second)),
    (&["分钟"], Unit::Measure(Minute)),
    (&["小时", "个小时"], Unit::Measure(Hour)),
    (&["天"], Unit::Measure(Day)),
    (&["个月"], Unit::Measure(Month)),
    (&["岁", "周年"], Unit::Measure(Year)),
    (&["公里", "千米"], Unit::Measure(Kilometre)),
    (&["米"], Unit::Measure(Metre)),
    (&["公斤", "千克"], Unit::Measure(Kilogram)),
    (&["吨"], Unit::Measure(Tonne)),
];
