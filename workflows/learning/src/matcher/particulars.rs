//! Whether one run of words in place of another leaves the work the same. In doubt it does not.

use std::ops::Range;

use guildhall_protocol::text::is_unspaced;

use super::tokens::{self, Kind, Token, is_among};

/// Behind these, a number or a code names a kind of thing, and not one of many.
const NAMES_A_KIND: &str = "iso iec soc pci rfc gb ifrs ias asc gaap sox form schedule tier level class type priority \
    severity sev phase stage step option method plan scope section article rule http error code status python java";
const NAMED_BY_A_NUMBER: &str = "form forms error errors response responses compliance certification standard filing";
const NAMED_BY_AN_ID: &str = "sku order ticket invoice shipment id po pr case batch lot incident contract part";
const REGIONS: &str = "north south east west central northern southern eastern western northeast northwest southeast \
    southwest midwest emea apac latam amer dach anz nordics";
/// Behind one of these and "of" stands a product.
const SAID_OF_PRODUCTS: &str = "units sales stock price prices reviews cases boxes";
const ENDS_A_NAME: &str =
    "did do does in for at by last this from on over during we is are was were has have wants needs asked";
const PERIODS: &str = "q h w wk cw fy v";
pub const UNITS: &str = "week month quarter half year 周 月 年 季 天 日 个";
/// These words point back in time, so that a report stays a report.
const RECENT: &str = "this last previous 本 上 这 今 昨 去";
const PLACES: &str = "store shop branch region depot warehouse office centre center site plant factory outlet location \
    market clinic hotel restaurant cafe café campus hub district territory area kitchen";
const THINGS: &str = "campaign account project product customer client supplier vendor brand promotion";
const LEADS_TO_A_NAME: &str = "in at for to from with of near";
/// Such words are often capitalised, and choose the audience, the form, the language, the means or the measure.
const NO_NAMES: &str = "board press staff team teams management managers executives investors shareholders customers \
    clients employees interns public regulators regulator auditors suppliers partners media government legal finance \
    marketing sales engineering operations support human resources procurement security compliance product design payroll \
    accounts department committee council office union beginners experts children students english french german spanish \
    italian portuguese dutch chinese mandarin japanese korean arabic russian polish swedish hindi welsh python rust java \
    javascript typescript go ruby excel word powerpoint markdown google sheets slides docs slack email jira github gitlab \
    salesforce hubspot zendesk notion linkedin instagram twitter facebook tiktok youtube windows linux android production \
    staging development test live draft done closed open approved rejected pending paid unpaid active inactive archive \
    trash spam inbox report statement sheet balance income cash flow profit loss margin revenue cost costs policy plan \
    summary notice letter terms agreement contract guide review audit analysis forecast budget best worst top bottom \
    highest lowest largest smallest biggest busiest quietest newest oldest first last next each every all any no one \
    other same new online physical wrong right competitors rivals postgres mysql oracle snowflake parquet";
const PLACES_IN_CHINA: &str = "北京 上海 天津 重庆 广州 深圳 杭州 南京 苏州 成都 武汉 西安 长沙 郑州 济南 青岛 合肥 福州 厦门 宁波 \
    无锡 常州 南通 温州 佛山 东莞 珠海 沈阳 大连 长春 哈尔滨 石家庄 太原 南昌 昆明 贵阳 南宁 海口 三亚 兰州 西宁 银川 拉萨 烟台 徐州 \
    洛阳 乌鲁木齐 呼和浩特 香港 澳门 台北 广东 广西 浙江 江苏 山东 山西 河南 河北 湖南 湖北 四川 福建 安徽 江西 云南 贵州 陕西 甘肃 \
    辽宁 吉林 黑龙江 海南 新疆 华东 华南 华北 华中 西南 西北 东北 城东 城西 城南 城北 朝阳 海淀 浦东 徐汇 静安 天河 南山 福田";
const PLACES_IN_CHINESE: &str = "店 仓 区 市 省 站 厂 门店 分店 分公司 大区 地区 分行 支行";
const ENDS_OF_PLACE_NAMES: &str = "路 街 口 湖 桥 山 门 园 里 湾 江 河 村 镇 城 州 阳 东 西 南 北";
const ENDS_OF_PRODUCTS: &str = "茶 水 奶 酒 汁 杯 刷 机 饼 糕 面 米 油 果 鞋 包 椅 桌 灯 锅 壶 衫 裤 霜 咖啡";
const ENDS_OF_FIRMS: &str = "商贸 贸易 物流 机械 科技 公司 集团 食品 电子 实业 建材 餐饮 超市 医药 传媒 制造 包装 农业";

/// One side of a difference.
pub struct Side<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token<'a>],
    pub run: Range<usize>,
}

impl<'a> Side<'a> {
    pub fn own(&self) -> &'a [Token<'a>] {
        &self.tokens[self.run.clone()]
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.run.start].at.start..self.tokens[self.run.end - 1].at.end
    }

    pub fn written(&self) -> &'a str {
        &self.text[self.span()]
    }

    fn before(&self) -> Option<&'a Token<'a>> {
        self.tokens[..self.run.start].last()
    }

    fn follows(&self, words: &str) -> bool {
        self.before().is_some_and(|token| is_among(&token.key, words))
    }

    fn precedes(&self, words: &str) -> bool {
        self.tokens.get(self.run.end).is_some_and(|token| is_among(&token.key, words))
    }

    fn text_before(&self) -> &'a str {
        self.text[..self.span().start].trim_end_matches(' ')
    }

    fn text_after(&self) -> &'a str {
        self.text[self.span().end..].trim_start_matches(' ')
    }

    /// Widened over the neighbours that belong to the same name.
    fn whole_name(&self) -> Self {
        let is_capital = |token: &Token| token.kind == Kind::Word && token.text.starts_with(char::is_uppercase);
        let touch = |left: usize| {
            self.text[self.tokens[left].at.end..self.tokens[left + 1].at.start].trim_start_matches("'s") == " "
        };
        let Range { mut start, mut end } = self.run;
        while start > 1 && is_capital(&self.tokens[start - 1]) && touch(start - 1) {
            start -= 1;
        }
        while self.tokens.get(end).is_some_and(is_capital) && touch(end - 1) {
            end += 1;
        }
        Self { run: start..end, ..*self }
    }

    /// The name of a place, a firm, a product or a campaign.
    fn is_name(&self) -> bool {
        if self.written().contains(is_unspaced) { self.is_chinese_name() } else { self.is_english_name() }
    }

    fn is_english_name(&self) -> bool {
        let whole = self.whole_name();
        let own = self.own();
        let is_named_so =
            whole.precedes(PLACES) || whole.precedes(THINGS) || whole.follows(PLACES) || whole.follows(THINGS);
        if own.len() > 4 || own.iter().any(|token| is_among(&token.key, NO_NAMES) || token.kind == Kind::File) {
            return false;
        }
        let ends_here = self.run.end == self.tokens.len()
            || self.precedes(ENDS_A_NAME)
            || self.text_after().starts_with([',', '.']);
        let is_product = matches!(&self.tokens[..self.run.start], [.., measure, of] if of.key == "of" && is_among(&measure.key, SAID_OF_PRODUCTS));
        if own.iter().all(|token| is_among(&token.key, REGIONS)) || is_product && ends_here && own.len() <= 3 {
            return true;
        }
        let is_capitalised = |token: &Token| {
            let is_acronym = token.text.len() > 1 && !token.text.contains(char::is_lowercase);
            token.kind == Kind::Number
                || is_among(&token.key, "and to of")
                || token.text.starts_with(char::is_uppercase) && !is_acronym
        };
        let opens_a_sentence = self.text_before().is_empty() || self.text_before().ends_with(['.', '!', '?', '\n']);
        if !own.iter().all(is_capitalised) || !own[0].text.starts_with(char::is_uppercase) {
            // As in "at the riverside branch".
            return own.len() <= 2
                && self.follows("at")
                && self.precedes(PLACES)
                && !own.iter().any(|token| token.key.ends_with("est"));
        }
        // "For the Trustees" is an audience, "to Shipped" a state, and "for Leeds" a place.
        let has_article = whole.text_before().to_lowercase().ends_with(" the");
        let is_led_to = whole.follows(LEADS_TO_A_NAME)
            && (!has_article || whole.run.len() > 1)
            && !["ers", "ed"].iter().any(|end| self.written().ends_with(end));
        if opens_a_sentence {
            // The first word has its capital anyway, and may be the verb.
            return whole.run.len() > 1 && whole.precedes("is has wants needs asked");
        }
        is_named_so || is_led_to && whole.own().iter().all(|token| !is_among(&token.key, NO_NAMES))
    }

    fn is_chinese_name(&self) -> bool {
        let name = self.written();
        let after = self.text_after();
        let starts = |text: &str, words: &str| words.split_whitespace().any(|word| text.starts_with(word));
        let ends = |text: &str, words: &str| words.split_whitespace().any(|word| text.ends_with(word));
        let letters = name.chars().count();
        let is_place = is_place_in_china(name)
            || starts(after, PLACES_IN_CHINESE)
                && (starts(name, PLACES_IN_CHINA) && letters <= 6
                    || (2..=3).contains(&letters) && ends(name, ENDS_OF_PLACE_NAMES));
        let is_firm = (2..=8).contains(&letters)
            && self.follows("给 与 和 向 为 对 户 商")
            && (ends(name, ENDS_OF_FIRMS) && letters > 3
                || starts(after, ENDS_OF_FIRMS)
                    && self.follows("给 与 和 向 户 商")
                    && !name.contains(['子', '母', '分', '总']));
        let is_campaign = self.text_before().ends_with(['“', '「', '"'])
            && starts(after.trim_start_matches(['”', '」', '"']), "活动 项目 系列");
        let is_product =
            (3..=6).contains(&letters) && self.follows("给 为 析 计 询 对") && ends(name, ENDS_OF_PRODUCTS);
        is_place || is_firm || is_campaign || is_product
    }
}

pub fn is_place_in_china(name: &str) -> bool {
    is_among(name, PLACES_IN_CHINA)
}

fn without_digits(key: &str) -> String {
    key.chars().filter(|sign| !sign.is_ascii_digit()).collect()
}

/// A file's name, with each month and each of `names` as a blank.
fn without_particulars(file: &str, names: &[String]) -> Vec<String> {
    let blank = |part: &str| {
        if tokens::month(part).is_some() || names.iter().any(|name| name == part) { String::new() } else { part.into() }
    };
    without_digits(file).split(['_', '-', '.', '/']).map(blank).collect()
}

/// `names` are those that are swapped elsewhere in the goal.
pub fn is_particular(old: &Side, new: &Side, names: &[String]) -> bool {
    let ([one], [other]) = (old.own(), new.own()) else { return old.is_name() && new.is_name() };
    let names_a_kind = old.follows(NAMES_A_KIND) || old.precedes(NAMED_BY_A_NUMBER);
    match (one.kind, other.kind) {
        (Kind::Month, Kind::Month) | (Kind::Weekday, Kind::Weekday) => true,
        // Nothing at all is another request than a few.
        (Kind::Number, Kind::Number) => !names_a_kind && one.key != "0" && other.key != "0",
        (Kind::File, Kind::File) => without_particulars(&one.key, names) == without_particulars(&other.key, names),
        (Kind::Code, Kind::Code) => {
            let form = without_digits(&one.key);
            let letters = form.trim_end_matches(['.', '-', '/', ':']);
            let is_id = one.key.len() - form.len() >= 3 && !is_among(letters, NAMES_A_KIND);
            let is_period = letters.is_empty()
                || is_among(form.trim_end_matches('.'), PERIODS)
                || is_among(&form, "-q -w k m am pm :am :pm");
            let are_days = [one, other].iter().all(|day| is_among(&without_digits(&day.key), "st nd rd th"));
            !names_a_kind
                && (are_days
                    || is_id && old.follows(NAMED_BY_AN_ID)
                    || form == without_digits(&other.key) && (is_id || is_period))
        }
        _ if [one, other].iter().all(|day| is_among(&day.key, "today yesterday")) => true,
        _ if is_among(&one.key, RECENT) && is_among(&other.key, RECENT) => old.precedes(UNITS),
        _ => old.is_name() && new.is_name(),
    }
}
