use super::review;

#[test]
fn each_requirement_gets_the_seats_that_its_topics_call_for() {
    for (requirement, size, further, has_screens) in [
        ("Fix the author's name in the payload of the weekly log line.", "mini", "", false),
        ("Users who forget their Password get a reset link on the sign-in page.", "standard", "security", true),
        ("Split the address into two columns, and migrate existing rows.", "standard", "data", false),
        ("We are deploying the indexer to Kubernetes, with payments for priority.", "standard", "security sre", false),
        (
            "Over three quarters, move billing to a new database, with a canary rollout.",
            "full",
            "data project_manager security sre",
            false,
        ),
        ("When a user logs in, add a column to the visits table.", "standard", "data security", false),
        ("用SSO进入后，在生产环境生效。", "standard", "security sre", false),
        ("把首页的按钮文案改为“立即查看”。", "mini", "", true),
        ("支持微信支付，并在用户登录后显示余额。", "standard", "security", false),
        ("重新设计订单的数据模型，历史数据需要保留。", "standard", "data", false),
        ("将推荐服务部署到新机房，先灰度再全量。", "standard", "sre", false),
        ("会员系统分阶段建设，工期六个月：新的表结构、权限管理页面。", "full", "data project_manager security", true),
    ] {
        let review = review(requirement, &[]);

        let seats: Vec<&str> = review.result.agent_opinions.iter().map(|opinion| opinion.seat.as_str()).collect();
        assert_eq!(seats.join(" "), format!("product architect developer qa {further}").trim(), "{requirement}");
        assert_eq!(
            (review.result.size.to_string(), review.files().contains_key("prototype-handoff.md")),
            (size.to_owned(), has_screens),
            "{requirement}"
        );
    }
}
