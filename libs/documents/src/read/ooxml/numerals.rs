//! The number of a list's item, in the formats that Word names (`ST_NumberFormat`).

const CHINESE_DIGITS: &str = "〇一二三四五六七八九";
/// Letters repeat past the end of the alphabet, so a large number would be very long.
const MAX_LETTER_REPEATS: usize = 30;

/// `None` if the format is not known, or cannot show this number.
pub fn numeral(number: u32, format: &str) -> Option<String> {
    let index = (number as usize).checked_sub(1);
    let nth = |signs: &str| signs.chars().nth(index?).map(String::from);
    let from = |first: char, count: u32| {
        char::from_u32(u32::from(first) + number.checked_sub(1).filter(|index| *index < count)?).map(String::from)
    };
    match format {
        "none" => Some(String::new()),
        "decimal" | "decimalHalfWidth" => Some(number.to_string()),
        "decimalZero" => Some(format!("{number:02}")),
        "numberInDash" => Some(format!("- {number} -")),
        "ordinal" => Some(format!("{number}{}", ordinal_ending(number))),
        "cardinalText" => english(number).map(capitalized),
        "ordinalText" => english(number).map(ordinal_word).map(capitalized),
        "lowerLetter" => letters(index?, "abcdefghijklmnopqrstuvwxyz"),
        "russianLower" => letters(index?, "абвгдежзиклмнопрстуфхцчшщыэюя"),
        "chicago" => letters(index?, "*†‡§"),
        "lowerRoman" => roman(number),
        "upperLetter" => Some(numeral(number, "lowerLetter")?.to_uppercase()),
        "russianUpper" => Some(numeral(number, "russianLower")?.to_uppercase()),
        "upperRoman" => Some(roman(number)?.to_uppercase()),
        "decimalFullWidth" | "decimalFullWidth2" => digits(number, "０１２３４５６７８９"),
        "hindiNumbers" => digits(number, "०१२३४५६७८९"),
        "thaiNumbers" => digits(number, "๐๑๒๓๔๕๖๗๘๙"),
        "ideographDigital" | "taiwaneseDigital" | "japaneseDigitalTenThousand" => digits(number, CHINESE_DIGITS),
        "chineseCounting" | "taiwaneseCounting" if number >= 100 => digits(number, CHINESE_DIGITS),
        "chineseCounting" | "taiwaneseCounting" | "chineseCountingThousand" | "taiwaneseCountingThousand" => {
            let counted = counted(number, "零一二三四五六七八九", "十百千")?;
            Some(if (10..20).contains(&number) { counted.replacen('一', "", 1) } else { counted })
        }
        "japaneseCounting" => {
            let counted = counted(number, CHINESE_DIGITS, "十百千").filter(|_| number > 0)?;
            Some(counted.replace('〇', "").replace("一十", "十").replace("一百", "百").replace("一千", "千"))
        }
        "chineseLegalSimplified" => counted(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
        "ideographLegalTraditional" => counted(number, "零壹貳參肆伍陸柒捌玖", "拾佰仟"),
        "ideographTraditional" => nth("甲乙丙丁戊己庚辛壬癸"),
        "ideographZodiac" => nth("子丑寅卯辰巳午未申酉戌亥"),
        "aiueoFullWidth" => {
            nth("アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン")
        }
        "irohaFullWidth" => nth("イロハニホヘトチリヌルヲワカヨタレソツネナラム"),
        "ganada" => nth("가나다라마바사아자차카타파하"),
        "chosung" => nth("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
        "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" => from('①', 20),
        "decimalEnclosedParen" => from('⑴', 20),
        "decimalEnclosedFullstop" => from('⒈', 20),
        "ideographEnclosedCircle" => from('㈠', 10),
        _ => None,
    }
}

/// a to z, then aa, bb and so on.
fn letters(index: usize, alphabet: &str) -> Option<String> {
    let size = alphabet.chars().count();
    let repeats = Some(index / size + 1).filter(|repeats| *repeats <= MAX_LETTER_REPEATS)?;
    Some(alphabet.chars().nth(index % size)?.to_string().repeat(repeats))
}

fn digits(number: u32, signs: &str) -> Option<String> {
    number.to_string().bytes().map(|digit| signs.chars().nth(usize::from(digit - b'0'))).collect()
}

fn roman(number: u32) -> Option<String> {
    const ONES: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    const TENS: [&str; 10] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
    const HUNDREDS: [&str; 10] = ["", "c", "cc", "ccc", "cd", "d", "dc", "dcc", "dccc", "cm"];
    let number = Some(number as usize).filter(|number| (1..4000).contains(number))?;
    Some("m".repeat(number / 1000) + HUNDREDS[number / 100 % 10] + TENS[number / 10 % 10] + ONES[number % 10])
}

/// Chinese counting: each digit with its unit, and one zero for each gap, as in 一千零五.
fn counted(number: u32, digits: &str, units: &str) -> Option<String> {
    let digit = |value: u32| digits.chars().nth(value as usize);
    if number == 0 || number > 9999 {
        return digit(number).map(String::from);
    }
    let mut text = String::new();
    let mut has_gap = false;
    for place in (0..=number.ilog10()).rev() {
        let value = number / 10_u32.pow(place) % 10;
        if value > 0 {
            text.extend(digit(0).filter(|_| has_gap));
            text.extend(digit(value));
            text.extend(place.checked_sub(1).and_then(|unit| units.chars().nth(unit as usize)));
        }
        has_gap = value == 0;
    }
    Some(text)
}

fn ordinal_ending(number: u32) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

fn english(number: u32) -> Option<String> {
    const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
                         fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let word = |words: &'static str, index: u32| words.split(' ').nth(index as usize);
    match number {
        0..20 => word(SMALL, number).map(String::from),
        _ if number.is_multiple_of(10) => word(TENS, number / 10 - 2).map(String::from),
        _ => Some(format!("{}-{}", word(TENS, number / 10 - 2)?, word(SMALL, number % 10)?)),
    }
}

fn ordinal_word(cardinal: String) -> String {
    let endings = [("one", "first"), ("two", "second"), ("three", "third"), ("ve", "fth"), ("ht", "hth")];
    let mut endings = endings.into_iter().chain([("nine", "ninth"), ("ty", "tieth")]);
    let irregular = endings.find_map(|(old, new)| Some(format!("{}{new}", cardinal.strip_suffix(old)?)));
    irregular.unwrap_or_else(|| format!("{cardinal}th"))
}

fn capitalized(word: String) -> String {
    word[..1].to_uppercase() + &word[1..]
}
