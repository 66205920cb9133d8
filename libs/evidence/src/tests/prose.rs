//! Summaries of articles, and answers made from numbered passages.

use crate::Source;

use super::{assert_drafts, assert_pairs};

#[test]
fn a_number_that_the_source_uses_for_something_else_is_flagged() {
    assert_pairs(&[
        ("The firm has 40 trucks.\nIts drivers are paid well.", "The firm has ⟦40⟧ drivers."),
        ("Prices rose 12% in the spring.", "The chain opened ⟦12⟧ shops."),
        ("The trip took 30 minutes.", "The trip took ⟦30⟧ hours and cost ⟦$30⟧."),
        ("It was the 14th strike of the year.", "There were ⟦14⟧ arrests."),
        ("They joined the Big Six in the spring.", "They won ⟦six⟧ titles."),
        ("The plan is a 401(k), and the fee is 5 dollars.", "The fee is ⟦$5,000⟧."),
        ("It runs on Windows 10, and has since the 90s.", "It is ⟦10%⟧ faster than in the 1990s."),
        ("The fee is 99 cents.", "The fee is $0.99."),
        ("The fare is $9, and 648 came.", "Nearly ⟦700⟧ came, or nearly 650."),
        ("Bake at 350 degrees for 45 minutes.", "Bake at 350°F for ⟦1⟧ hour."),
        ("Bake at 350°F with a quarter cup of oil.", "Bake at 350 degrees with 1/4 cup of oil."),
        ("The port has 25 cranes.\nIt runs 40 barges, 12 of which are new.", "The port has ⟦12⟧ cranes."),
        ("The firm has 40 employees.", "The firm has 40 workers. It employs 40 people."),
        ("Of 90 patients, 35 recovered and 12 died.", "35 patients recovered, and 12 patients died."),
        ("The fire killed 14 and injured 30 people.", "14 people died."),
        ("Ada Byron, 36, was there.", "The 36-year-old Ada Byron was there."),
    ]);
}

#[test]
fn an_answer_may_restate_and_convert_a_recipe() {
    let passages = "passage 1:1 Preheat oven to 350 degrees F (175 degrees C). 2 Mix 1 1/2 cups flour, ½ tsp salt and \
        3 large eggs. 3 Bake 25-30 minutes in a 9x13 inch pan.4 Cool for 1 hour.\n\n\
        passage 2:Roast at 425° for 1 hour and 15 minutes, until it reads 165F. Allow 20 mins per lb. Serves 6 to 8. \
        Add 2/3 cup of stock and 8oz. of rice.Step 5Rest it.\n\n\
        passage 3:Steaks 3/4-inch thick need 4 to 5 min a side, or 90 seconds in a microwave. Keep for 48 hours.";
    assert_drafts(
        &[Source::text(passages)],
        &[
            "1. Preheat to 350°F (175°C).\n2. Mix 1.5 cups of flour, 1/2 teaspoon of salt and three eggs (passage 1).",
            "Step 1: Heat to 350 degrees Fahrenheit (180°C).\nStep 2: Bake for 25 to 30 minutes in a 9 x 13-inch pan.",
            "Use one and a half cups of flour, half a teaspoon of salt, two-thirds of a cup of stock and 8 ounces of rice.",
            "According to Passages 2 and 3, roast at 425°F (220°C) to 165°F (74°C), 20 minutes per pound.",
            "Roast for 1 hour 15 minutes. It serves 6-8 people. Cool for 60 minutes.",
            "A ¾ inch steak takes 4-5 minutes per side, or 1.5 minutes. It keeps for two days. Repeat steps 2-4.",
            "Based on the three passages (1, 2, and 3), cool it for an hour. All three passages agree.",
            "Preheat to ⟦375⟧°F and bake for ⟦35⟧-⟦40⟧ minutes with ⟦1/4⟧ cup of milk.",
            "Marinate for ⟦2⟧ hours, add ⟦2⟧ tablespoons of oil, and rest for ⟦12⟧ minutes.",
            "Simmer for ⟦10⟧ minutes. It keeps for ⟦3⟧ days, or ⟦six⟧ months in a freezer.",
        ],
    );
}

#[test]
fn an_answer_may_restate_prices_and_untidy_text() {
    let passages = "passage 1:A nurse earns $ 32.50 per hour, or $67,600 a year.The top 10 percent earn over 98,880 \
        dollars. Fees run from $15-25. Call 1-800-555-0199 or (805) 555-0142.\n\n\
        passage 2:Water freezes at 32 ° F. Adults need 7–9 hours of sleep, and 2.4 mcg of vitamin B-12. Type 2 diabetes \
        rose in the 1990s. Take 500mg twice a day. The tower is 5'10\" tall, built 1914-18. Hold it for 30 secs.";
    assert_drafts(
        &[Source::text(passages)],
        &[
            "Nurses earn $32.50/hour ($67,600 per year), and the top 10% make more than $98,880.",
            "Fees are between $15 and $25. Call 1-800-555-0199 or 805-555-0142.",
            "Water freezes at 32°F (0°C). Sleep seven to nine hours, and take 2.4 micrograms of B12.",
            "Type 2 diabetes rose in the 1990s. Take 500 mg two times a day, and hold for 30 seconds.",
            "It is 5 feet 10 inches tall and was built from 1914 to 1918.",
            "There are two ways:\n\nMethod 1: Rest\n\nMethod 2: Walk",
            "There are three steps:\n1) Rest\n2) Walk\n3) Sleep",
            "Nurses earn ⟦$76,600⟧. Take ⟦500⟧ g, as in the ⟦1980⟧s.",
        ],
    );
}

#[test]
fn a_year_bears_out_no_amount_or_count() {
    for source in
        ["Founded in 2019.", "2019-12-25 (Wednesday)", "year,shops\n2019,7", r#"{"year": 2019}"#, "2019年成立"]
    {
        assert_drafts(
            &[Source::text(source)],
            &[
                "It began in 2019.",
                "It has ⟦2,000⟧ employees, or about ⟦2000⟧ employees.",
                "Revenue was ⟦$2,000⟧, ⟦$2K⟧ or ⟦$2,019⟧.",
            ],
        );
    }
    assert_pairs(&[
        ("region,orders\nWest,2011", "West had 2,011 orders, or about 2,000."),
        ("It is sold in 2000 stores.", "It is sold in 2,000 shops."),
        ("It was built in 1972 and sold in 2024.", "It was built in the 70s. It was sold in 2024."),
    ]);
}

#[test]
fn a_count_is_not_taken_for_a_page_or_the_top_of_a_scale() {
    assert_pairs(&[
        ("7 of 120 stores", "7 out of ⟦100⟧ stores closed."),
        ("7 of 12 stores", "7 out of ⟦10⟧ stores closed."),
        ("rating: 4", "A rating of 4 out of 5 suggests quality. It got 4 out of 5 overall, or 4 out of 5 points."),
        ("nothing", "The landing page ⟦45,000⟧ visitors saw is on page 450, line 1200."),
    ]);
}
