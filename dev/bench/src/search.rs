//! The tool `search` over many documents: the first indexing, and then queries, each with its check for changed files.

use std::path::Path;
use std::time::{Duration, Instant};

use guildhall::{Config, Guildhall};
use serde_json::json;

use crate::Outcome;
use crate::figures::{Spread, bytes_in, megabytes};

const RUNS: usize = 15;
const TARGET_MS: f64 = 200.0;
const PARAGRAPHS: usize = 6;
const WORDS_A_PARAGRAPH: usize = 70;
const VOCABULARY: f64 = 20_000.0;
/// The most frequent words, the most frequent first. Made-up words follow them.
const ENGLISH: &str = "the of and to in a supplier shall agreement party payment days notice goods term delivery price \
    invoice liability period written termination";
const CHINESE: &str = "的 合同 甲方 乙方 应当 付款 交货 通知 违约 责任 期限 价格";
/// The second document has this sentence, and the first has the Chinese one.
const ENGLISH_CLAUSE: &str = "A change of control ends the exclusive licence.";
const CHINESE_CLAUSE: &str = "因不可抗力延误的，免收滞纳金。";

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(10..))]
    documents: u64,
}

pub async fn measure(Args { documents }: Args) -> Outcome<()> {
    let folder = tempfile::tempdir_in(crate::target()?)?;
    let (workspace, data_dir) = (folder.path().join("workspace"), folder.path().join("data"));
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..documents {
        write_document(&workspace, number, &mut random, "")?;
    }
    // `search` reads a file again for as long as its last change is very recent.
    tokio::time::sleep(Duration::from_secs(3)).await;
    let config = Config::parse("model = 'ollama/unused'")?;
    let hall = Guildhall::builder().config(config).workspace(&workspace).open(&data_dir).await?;
    let search = async |query: &str, expected: &str| -> Outcome<f64> {
        let began = Instant::now();
        let answer = hall.call_tool("search", json!({"query": query})).await?;
        let took = began.elapsed().as_secs_f64() * 1e3;
        let best = answer.split("[End of passage]").next().unwrap_or_default();
        if !best.contains(expected) || !answer.contains(&format!("of {documents} files searched")) {
            return Err(format!("a wrong answer to `{query}`: {answer}").into());
        }
        Ok(took)
    };

    let seconds = search("exclusive", ENGLISH_CLAUSE).await? / 1e3;
    let (text_mb, index_mb) = (bytes_in(&workspace)? as f64 / 1e6, bytes_in(&data_dir)? as f64 / 1e6);
    println!("{documents} documents of {text_mb:.0} MB were indexed in {seconds:.1} s, into {index_mb:.0} MB");
    let mut slowest: f64 = 0.0;
    let mut report = |label: &str, times: Vec<f64>| {
        let times = Spread::from_iter(times);
        slowest = slowest.max(times.median());
        println!("{label:<34}{times:>22} ms");
    };
    for (label, query, expected) in [
        ("rare words", "exclusive licences", ENGLISH_CLAUSE),
        ("a question", "Which agreement ends on a change of control?", ENGLISH_CLAUSE),
        ("words that most passages have", "supplier payment notice days", "supplier"),
        ("a question in Chinese", "合同因不可抗力延误是否收滞纳金？", CHINESE_CLAUSE),
    ] {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            times.push(search(query, expected).await?);
        }
        report(label, times);
    }
    let mut times = Vec::new();
    for run in 0..RUNS {
        let word = format!("amendment{run}");
        write_document(&workspace, 2, &mut random, &word)?;
        times.push(search(&word, &word).await?);
    }
    report("after one file has changed", times);
    println!("peak memory: {:.0} MB", megabytes(std::process::id(), "VmHWM")?);
    println!("the slowest median is {} {TARGET_MS} ms", if slowest < TARGET_MS { "under" } else { "NOT under" });
    Ok(hall.shutdown().await?)
}

/// One in five documents is Chinese, one in four is HTML, and a folder has a hundred.
fn write_document(workspace: &Path, number: u64, random: &mut fastrand::Rng, addition: &str) -> Outcome<()> {
    let mut paragraphs = Vec::from_iter((0..PARAGRAPHS).map(|_| paragraph(number.is_multiple_of(5), random)));
    let clause = match number {
        0 => CHINESE_CLAUSE,
        1 => ENGLISH_CLAUSE,
        _ => addition,
    };
    paragraphs.push(clause.into());
    let (extension, content) = match number % 4 {
        3 => ("html", format!("<html><body><p>{}</body></html>", paragraphs.join("<p>"))),
        _ => ("md", paragraphs.join("\n\n")),
    };
    let folder = workspace.join(format!("{:03}", number / 100));
    std::fs::create_dir_all(&folder)?;
    Ok(std::fs::write(folder.join(format!("contract-{number}.{extension}")), content)?)
}

/// A word's frequency falls with its rank, as in real text (Zipf's law).
fn paragraph(is_chinese: bool, random: &mut fastrand::Rng) -> String {
    let mut word = |_| {
        let rank = VOCABULARY.powf(random.f64()) as usize - 1;
        let character = |number: usize| char::from_u32(0x5000 + (number % 3_000) as u32).unwrap_or('字');
        match (if is_chinese { CHINESE } else { ENGLISH }).split(' ').nth(rank) {
            Some(word) => word.to_owned(),
            None if is_chinese => String::from_iter([character(rank), character(rank / 7)]),
            None => format!("word{rank}"),
        }
    };
    let words = Vec::from_iter((0..WORDS_A_PARAGRAPH).map(&mut word));
    if is_chinese { words.concat() + "。" } else { words.join(" ") + "." }
}
