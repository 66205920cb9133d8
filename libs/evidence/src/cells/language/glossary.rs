//! One English word for each group of synonyms and for each Chinese word that a rule depends on.
//!
//! Each rule is thus written once, and a Chinese report can name a column that has an English heading.

/// No Chinese entry has more characters.
pub const MAX_CHARACTERS: usize = 4;

#[rustfmt::skip]
pub fn english(word: &str) -> Option<&'static str> {
    Some(match word {
        "revenue" | "revenues" => "sales",
        "store" | "stores" | "shops" | "branch" | "outlet" => "shop",
        "avg" | "mean" | "averaged" | "averaging" => "average",
        "spent" | "spending" | "expenditure" => "spend",
        "goal" | "goals" | "quota" | "targets" | "targeted" => "target",
        "budgets" | "budgeted" => "budget",
        "planned" => "plan",
        "ceiling" | "threshold" => "limit",
        "vs" | "v" => "versus",
        "pct" | "percentage" => "percent",
        "qty" | "quantity" | "unit" => "units",
        "prev" | "prior" | "preceding" => "previous",
        "wk" => "week",
        "dept" | "depts" => "department",
        "totals" => "total",
        _ => return None,
    })
}

#[rustfmt::skip]
pub fn chinese(word: &str) -> Option<&'static str> {
    Some(match word {
        // Measures.
        "销售额" | "销售收入" | "营业额" | "营业收入" | "营收" | "收入" | "销售" | "销售金额" | "业绩" => "sales",
        "订单" | "订单数" | "订单量" | "单量" => "orders",
        "销量" | "销售量" | "数量" | "件数" => "units",
        "利润" | "盈利" => "profit",
        "亏损" => "loss",
        "成本" | "费用" => "cost",
        "支出" | "花费" | "开支" => "spend",
        "退款" | "退款额" => "refunds",
        "金额" => "amount",
        "目标" | "目标额" | "目标值" | "指标" => "target",
        // In these words `指标` is a thing that is measured, and no target.
        "该指标" | "此指标" | "项指标" | "个指标" | "这一指标" | "指标值" => "metric",
        "核心指标" | "关键指标" | "主要指标" | "经营指标" | "财务指标" => "metric",
        "预算" => "budget",
        "上限" | "下限" | "限额" | "红线" => "limit",
        "计划" => "plan",
        "预测" | "预计" | "预期" => "forecast",
        "实际" => "actual",
        "净" => "net",
        "平均" | "日均" | "每天" | "每日" | "均值" | "客单价" => "average",
        "率" => "rate",
        "占比" | "占" | "比重" | "比例" | "份额" => "share",
        "完成率" | "达成率" | "执行率" | "完成度" | "使用率" => "attainment",
        "合计" | "总计" | "总额" | "总" | "小计" | "共计" | "总体" => "total",
        "整体" | "全部" | "全公司" | "公司" | "所有" => "overall",
        "店" | "门店" | "分店" => "shop",
        "区" | "区域" | "地区" | "大区" => "region",
        "部" | "部门" => "department",
        "分公司" | "子公司" => "division",
        "有限公司" => "ltd",
        // In these words `总` is a head office, and no total.
        "总部" | "总店" | "总公司" => "headquarters",
        "市" => "city",
        "编号" => "id",
        "排名" => "rank",
        // Changes.
        "增长" | "上升" | "增加" | "上涨" | "提高" | "提升" | "回升" | "增" | "涨" | "升" | "攀升" => "rose",
        "下降" | "减少" | "下滑" | "下跌" | "降低" | "回落" | "降" | "跌" | "减" | "负增长" => "fell",
        "增幅" | "涨幅" | "增长率" | "增速" => "growth",
        "降幅" | "跌幅" => "decline",
        "高于" | "超出" | "超过" | "高出" | "超" | "多于" | "超额" | "超额完成" | "多出" => "above",
        "低于" | "少于" | "不及" | "未达" | "未达到" | "未完成" | "低出" => "below",
        "高" | "多" => "higher",
        "低" | "少" => "lower",
        "领先" => "ahead",
        "落后" | "落后于" => "behind",
        "缺口" => "shortfall",
        "超支" => "overrun",
        "结余" | "剩余" | "节余" => "remaining",
        "差额" | "差距" | "相差" | "差异" | "差" | "差值" | "偏差" => "gap",
        "变化" | "变动" | "增减" => "change",
        "同比" => "yoy",
        "环比" => "wow",
        // Periods.
        "去年" | "上年" | "去年同期" | "上年同期" | "上周" | "上月" | "上个月" | "上季度" | "上期" | "前一周" => "previous",
        "今年" | "本年" | "本周" | "本月" | "本季度" | "本期" | "当月" | "当周" => "current",
        "年" | "年度" | "年份" | "财年" => "year",
        "季度" => "quarter",
        "月" | "月份" => "month",
        "周" | "周次" => "week",
        // The frame of a sentence.
        "较" | "比" | "相比" | "对比" | "相较" | "相较于" | "距" | "距离" => "versus",
        "从" | "由" => "from",
        "至" | "到" => "to",
        "为" | "是" => "was",
        "达" | "达到" | "实现" | "完成" | "录得" => "reached",
        "的" => "s",
        "和" | "与" | "及" | "、" => "and",
        "而" | "但" | "但是" => "while",
        "分别" | "依次" => "respectively",
        "其中" | "包括" => "including",
        "其余" | "其他" | "其它" => "other",
        "最高" | "最低" | "最多" | "最少" | "最好" | "最差" => "best",
        "该" | "其" | "它" => "its",
        "除" | "除了" | "不含" => "excluding",
        "倍" => "times",
        "约" | "大约" | "近" => "about",
        "仅" | "只有" | "了" | "则" => "only",
        "未" | "没有" | "不" => "not",
        "建议" | "应" | "应该" | "需" | "需要" | "若" | "如果" | "争取" | "力争" => "should",
        "，" => ",",
        "；" => ";",
        "：" => ":",
        "（" => "(",
        "）" => ")",
        _ => return None,
    })
}
