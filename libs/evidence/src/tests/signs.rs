//! A cell of the draft's table must not drop the sign of a change or a difference.

use super::assert_drafts;
use crate::Source;

const DEPOTS: &str = "depot,revenue,target,gap,growth_pct,costs
Leeds,52310.40,51000,1310.40,4.9,-8120
Derby,33640.15,36500,-2859.85,-4.5,-6475";

#[test]
fn a_bare_number_is_positive() {
    assert_drafts(
        &[Source::text(DEPOTS)],
        &[
            "| Depot | Gap |\n|---|---|\n| Leeds | 1,310.40 |\n| Derby | ⟦2,859.85⟧ |",
            "| Depot | Revenue | Target | Gap |\n|---|---|---|---|\n| Derby | 33,640.15 | 36,500 | ⟦2,859.85⟧ |",
            "| Depot | Growth |\n|---|---|\n| Derby | ⟦4.5%⟧ |",
        ],
    );
}

#[test]
fn a_sign_a_heading_or_the_line_may_give_the_direction() {
    assert_drafts(
        &[Source::text(DEPOTS)],
        &[
            "| Depot | Gap |\n|---|---|\n| Derby | -2,859.85 |",
            "| Depot | Gap |\n|---|---|\n| Derby | -$2,859.85 |",
            "| Depot | Gap |\n|---|---|\n| Derby | (2,859.85) |",
            "| Depot | Shortfall |\n|---|---|\n| Derby | 2,859.85 |",
            "| Depot | Decline |\n|---|---|\n| Derby | 4.5% |",
            "| 仓库 | 缺口 |\n|---|---|\n| Derby | 2,859.85 |",
            "| Depot | Gap | Status |\n|---|---|---|\n| Derby | 2,859.85 | under |",
            "| Depot | Costs |\n|---|---|\n| Derby | 6,475 |",
        ],
    );
}

#[test]
fn a_loss_is_no_profit() {
    assert_drafts(
        &[Source::text("shop,sales,profit\nHarbour,61240,8130\nElm,38470,-2465")],
        &[
            "Harbour's profit was $8,130, and Elm lost $2,465.",
            "Harbour earned $8,130 in profit, and Elm made a $2,465 loss.",
            "Elm's profit was -$2,465.",
            "Elm's profit was negative $2,465.",
            "Elm's profit was ($2,465).",
            "Elm's profit was $2,465 in the red.",
            "Harbour turned a loss into an $8,130 profit.",
            "Elm亏损2,465元，Harbour利润为8,130元。",
            "Elm's profit was ⟦$2,465⟧.",
            "Elm's profit came to ⟦$2,465⟧.",
            "Elm earned ⟦$2,465⟧ in profit.",
            "Elm利润为⟦2,465元⟧。",
            "Harbour lost ⟦$8,130⟧.",
            "Harbour made an ⟦$8,130⟧ loss.",
        ],
    );
}
