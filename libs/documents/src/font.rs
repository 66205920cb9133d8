//! The effects of a font that change what a text says. Unmarked, 10² would read as 102, and struck text as if it held.

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Font {
    pub is_struck: bool,
    pub script: Script,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Script {
    #[default]
    Normal,
    Raised,
    Lowered,
}

impl Font {
    pub fn is_marked(self) -> bool {
        self != Self::default()
    }

    /// From the attributes `strike` and `baseline` of a run in DrawingML.
    pub fn of_drawing(strike: Option<&str>, baseline: Option<&str>) -> Self {
        let script = match baseline.and_then(|shift| shift.trim().trim_end_matches('%').parse::<f64>().ok()) {
            Some(shift) if shift > 0.0 => Script::Raised,
            Some(shift) if shift < 0.0 => Script::Lowered,
            _ => Script::Normal,
        };
        Self { is_struck: matches!(strike, Some("sngStrike" | "dblStrike")), script }
    }
}

impl Script {
    /// From the vertical alignment of a run in Word or Excel.
    pub fn named(alignment: &str) -> Self {
        match alignment {
            "superscript" | "Superscript" => Self::Raised,
            "subscript" | "Subscript" => Self::Lowered,
            _ => Self::Normal,
        }
    }
}
