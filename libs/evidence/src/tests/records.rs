//! Descriptions made from JSON records.

use crate::Source;

use super::assert_drafts;

const CAFE: &str = r#"{"name": "Cafe 54", "address": "1940 Cliff Dr, Ste B-13", "city": "Alder Bay", "hours":
{"Tuesday": "17:0-21:0", "Wednesday": "17:0-21:0", "Thursday": "17:0-21:0", "Friday": "11:30-22:30",
"Saturday": "11:30-0:0", "Sunday": "9:0-14:0"}, "attributes": {"WiFi": "free", "Music": null}, "business_stars": 3.5,
"review_info": [{"review_stars": 5.0, "review_date": "2021-08-14 02:07:36", "review_text": "Great!\n\n$12 tacos. We were a party of 8 and waited 45 min. We left at 8:45, sadly."},
{"review_stars": 2.0, "review_date": "2020-01-03 19:44:10", "review_text": "An 18% tip was added. Happy hour is 3-6pm."},
{"review_stars": 4.0, "review_date": "2019-11-30 20:15:00", "review_text": "I have come here for 10+ years."}]}"#;

/// As JSON, and as Python prints it.
#[track_caller]
fn assert_descriptions(drafts: &[&str]) {
    for record in [CAFE.to_owned(), CAFE.replace('"', "'").replace('\n', " ")] {
        assert_drafts(&[Source::text(&record)], drafts);
    }
}

#[test]
fn ratings_addresses_and_reviews_are_traced() {
    assert_descriptions(&[
        "Cafe 54, at 1940 Cliff Drive, Suite B-13, has 3.5 stars out of 5, or 3.5/5, on a 5-star scale.",
        "It has a 3.5-star rating, three and a half stars, from three reviews. Ratings range from 2 to 5 stars.",
        "One gave five stars on August 14, 2021, another 2.0 stars in January 2020. Two of the three reviewers liked it.",
        "A party of eight waited 45 minutes for $12 tacos, with an 18% gratuity. One has come for over a decade.",
        "A group of 8 people had a 45-minute wait. One has been a regular for over 10 years.",
        "It has ⟦4.5⟧ stars from ⟦120⟧ reviews, and stands at ⟦1490⟧ Cliff Drive.",
        "One reviewer gave it ⟦3⟧ stars on ⟦August 15, 2021⟧, and one a ⟦1⟧-star review.",
        "One customer left a ⟦one⟧-star review. It has an average of ⟦three⟧ stars.",
        "The rating is based on ⟦5⟧ reviews.",
        "Word count: 187",
        "The rating is based on ⟦four⟧ reviews.",
    ]);
}

#[test]
fn opening_hours_must_be_right_for_their_days() {
    assert_descriptions(&[
        "It opens from 5 PM to 9 PM Tuesday to Thursday, 11:30 AM to 10:30 PM on Friday, and 9 AM to 2 PM on Sundays.",
        "Hours: Tuesday-Thursday 17:00-21:00, Friday 11:30-22:30, Saturday 11:30 am to midnight, Sunday 9am-2pm.",
        "- Tue–Thu: 5–9 pm\n- Sat: 11:30 a.m. – 12:00 a.m.\n- Sun: 9:0-14:0",
        "It is open six days a week, Tuesday to Sunday, with hours ranging from 9:00 AM to 10:30 PM.",
        "It is closed on Mondays, and open from 5:00 pm to 9:00 pm on weekdays, with longer hours on Fridays.",
        "It is open from 5 PM to 9 PM on Tuesday, Wednesday, and Thursday. Happy hour is daily from 3 to 6 pm.",
        "It opens at 5 PM from Tuesday to Thursday, and closes at 10:30 PM on Fridays and at 2 PM on Sundays.",
        "From Tuesday to Thursday it serves from 5 PM to 9 PM, and on Friday from 11:30 AM to 10:30 PM.",
        "It is open Tuesday to Sunday, between 9 AM and midnight.",
        "It is open Tuesday to Friday, and closes at 9 PM, or 10:30 PM on Fridays. One guest came at 8:45 PM.",
        "It is open from ⟦7 PM⟧ to 9 PM on Tuesday.",
        "It is open from 11:30 AM to ⟦10:30 PM⟧ on Fridays and Saturdays.",
        "It is open Monday to Thursday from ⟦5 PM⟧ to ⟦9 PM⟧.",
        "It is open between ⟦5 PM⟧ and ⟦9 PM⟧ on Sundays.",
        "It is open ⟦seven⟧ days a week.",
        "It closes at ⟦9 PM⟧ on Sundays.",
        "It is open from 11:30 AM to 10:30 PM on Friday, and until ⟦10:30 PM⟧ on Saturday.",
    ]);
}

#[test]
fn midnight_to_midnight_contradicts_nothing() {
    let record = r#"{"hours": {"Monday": "0:0-0:0", "Tuesday": "8:0-16:0", "Wednesday": "8:0-16:0"}}"#;
    assert_drafts(
        &[Source::text(record)],
        &[
            "It is open Monday to Wednesday from 8 am to 4 pm.",
            "It is open 24 hours on Monday.",
            "It is open ⟦24⟧ hours a day.",
        ],
    );
    let record = record.replace("8:0-16:0", "0:0-0:0");
    assert_drafts(&[Source::text(&record)], &["It is open 24 hours a day."]);
}
