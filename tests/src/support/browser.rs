//! Headless Chromium, over WebDriver. With `SCREENSHOTS=FOLDER`, each look at a page is also saved.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use guildhall_protocol::Bytes;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, geteuid};
use serde_json::{Value, json};

use super::daemon::{Reply, client};
use super::install::from_apt;

const WIDE: u32 = 1240;
const NARROW: u32 = 375;
pub const ENTER: &str = "\u{e007}";

/// What the page says that is missing from the messages, is meant for a terminal or a program, or is not translated.
const UNFIT_WORDS: &str = r#"(() => {
    const texts = (selector) => [...document.querySelectorAll(selector)].filter(it => !it.closest('article, [hidden], .language, .keys')).map(it => it.textContent);
    const isChinese = document.documentElement.lang === 'zh-CN';
    return [
        ...document.documentElement.outerHTML.match(/⟪.*?⟫/g) ?? [],
        ...texts('.notice, [data-problem], .gate > p, .receipts').filter(text => /`|\{"|guildhall [a-z]| --[a-z]/.test(text)),
        ...texts('button, .button, summary:not(.account *), nav a, h2:not(.board *), h3, th, .badge, .kind, .notice, .gate > p, .receipts dd')
            .filter(text => isChinese && !/\p{Script=Han}/u.test(text)),
    ];
})()"#;

fn driver() -> PathBuf {
    from_apt(
        "chromedriver",
        "chromium chromium-driver",
        "Chromium and its chromedriver (`apt install chromium-driver`)",
    )
}

pub struct Browser {
    driver: Child,
    session: String,
    http: reqwest::blocking::Client,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// A browser that asks for this language, on a machine in this time zone.
    pub fn start(language: &str, zone: &str) -> Self {
        let mut command = Command::new(driver());
        command.env("TZ", zone);
        let mut driver =
            command.arg("--port=0").process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port =
            lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
        std::thread::spawn(move || lines.count());
        let profile = tempfile::tempdir().unwrap();
        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
            --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server --hide-scrollbars";
        let mut args: Vec<String> = quiet.split_whitespace().map(Into::into).collect();
        args.push(format!("--user-data-dir={}", profile.path().display()));
        args.push(format!("--accept-lang={language}"));
        args.extend(geteuid().is_root().then(|| "--no-sandbox".into()));
        let session = format!("http://127.0.0.1:{}/session", port.expect("chromedriver did not start"));
        let mut browser = Self { driver, session, http: client(), _profile: profile };
        let wanted = json!({"goog:chromeOptions": {"args": args}, "goog:loggingPrefs": {"browser": "SEVERE"}, "timeouts": {"implicit": 60_000}});
        let made = browser.send("", json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
        browser.session += &format!("/{}", made["sessionId"].as_str().unwrap());
        browser.resize(WIDE, 900, "light");
        browser
    }

    fn send(&self, path: &str, body: Value) -> Result<Value, String> {
        let reply = Reply::to(self.http.post(format!("{}{path}", self.session)).body(body.to_string()));
        if reply.status == 200 { Ok(reply.json(200)["value"].take()) } else { Err(reply.text) }
    }

    fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.send("/goog/cdp/execute", json!({"cmd": command, "params": parameters})).unwrap()
    }

    fn resize(&self, width: u32, height: u64, scheme: &str) {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    pub fn go(&self, url: &str) {
        self.send("/url", json!({"url": url})).unwrap();
    }

    pub fn script(&self, expression: &str) -> Value {
        self.send("/execute/sync", json!({"script": format!("return {expression}"), "args": []})).unwrap()
    }

    /// Waits for an element, which is named by XPath if that begins with a slash, and otherwise by CSS.
    #[track_caller]
    pub fn find(&self, wanted: &str) -> String {
        let using = if wanted.starts_with('/') { "xpath" } else { "css selector" };
        let find = || self.send("/element", json!({"using": using, "value": wanted}));
        // A search is given up when the page is left.
        let found = find().or_else(|fault| if fault.contains("no such element") { Err(fault) } else { find() });
        let found = found.unwrap_or_else(|_| panic!("no {wanted} in:\n{}", self.script("document.body.innerText")));
        found.as_object().unwrap().values().next().unwrap().as_str().unwrap().into()
    }

    #[track_caller]
    pub fn sees(&self, text: &str) {
        self.find(&format!("//main[contains(., \"{text}\")]"));
    }

    /// A live page may replace an element between finding and using it.
    #[track_caller]
    fn act(&self, wanted: &str, action: &str, body: Value) {
        loop {
            match self.send(&format!("/element/{}/{action}", self.find(wanted)), body.clone()) {
                Err(fault) if fault.contains("stale element") => {}
                done => return drop(done.unwrap()),
            }
        }
    }

    #[track_caller]
    pub fn click(&self, wanted: &str) {
        self.act(wanted, "click", json!({}));
    }

    /// Clicks twice where the element is, whatever has come there by the second time. `between` waits for the page.
    #[track_caller]
    pub fn double_click(&self, wanted: &str, between: impl FnOnce()) {
        self.find(wanted);
        let place = self.script(&format!("document.querySelector({wanted:?}).getBoundingClientRect()"));
        let [x, y] = [("x", "width"), ("y", "height")]
            .map(|(start, size)| place[start].as_f64().unwrap() + place[size].as_f64().unwrap() / 2.0);
        let click = || {
            for kind in ["mousePressed", "mouseReleased"] {
                self.devtools(
                    "Input.dispatchMouseEvent",
                    json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
                );
            }
        };
        click();
        between();
        click();
    }

    /// The next form reaches the server, and its reply is lost.
    pub fn lose_next_reply(&self) {
        self.script(
            "(real => window.fetch = async (address, request) => {
                const reply = await real(address, request);
                if (request.method !== 'POST') return reply;
                window.fetch = real;
                throw new TypeError('the reply was lost');
            })(window.fetch) && 0",
        );
    }

    /// The answer to a script that is run on a phone's screen.
    pub fn on_a_phone(&self, expression: &str) -> Value {
        self.resize(NARROW, 700, "light");
        let answer = self.script(expression);
        self.resize(WIDE, 900, "light");
        answer
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) {
        super::assert_lacks(self.script("document.querySelector('main').innerText").as_str().unwrap(), text);
    }

    /// By keyboard: the link, button or fold with these words.
    #[track_caller]
    pub fn press(&self, words: &str) {
        self.type_into(
            &format!("//*[self::a or self::button or self::summary][normalize-space(text()) = \"{words}\"]"),
            ENTER,
        );
    }

    #[track_caller]
    pub fn type_into(&self, wanted: &str, text: &str) {
        self.act(wanted, "value", json!({"text": text}));
    }

    #[track_caller]
    pub fn fill(&self, wanted: &str, text: &str) {
        self.act(wanted, "clear", json!({}));
        self.type_into(wanted, text);
    }

    /// Checks that the page fits a phone and a desk, that each field has a name, and that its words are for people.
    #[track_caller]
    pub fn look(&self, name: &str) {
        for (width, scheme) in [(NARROW, "light"), (WIDE, "dark"), (WIDE, "light")] {
            self.resize(width, 700, scheme);
            assert_eq!(self.script("document.documentElement.scrollWidth"), width, "{name} is too wide");
            if let Some(folder) = std::env::var_os("SCREENSHOTS") {
                self.resize(width, self.script("document.documentElement.scrollHeight").as_u64().unwrap(), scheme);
                let Bytes(image) =
                    serde_json::from_value(self.devtools("Page.captureScreenshot", json!({}))["data"].take()).unwrap();
                std::fs::write(PathBuf::from(folder).join(format!("{name}-{width}-{scheme}.png")), image).unwrap();
            }
        }
        self.resize(WIDE, 900, "light");
        assert_eq!(self.script(UNFIT_WORDS), json!([]), "on {name}");
        let fields = "[...document.querySelectorAll('input:not([type=hidden]), textarea, select')]";
        assert_eq!(
            self.script(&format!("{fields}.filter(field => !field.labels.length && !field.ariaLabel).length")),
            0
        );
    }

    /// The script's errors, and whatever the content policy has refused.
    pub fn faults(&self) -> Vec<Value> {
        let log = self.send("/se/log", json!({"type": "browser"})).unwrap();
        log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network").cloned().collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.http.delete(&self.session).send();
        let _ = killpg(Pid::from_raw(self.driver.id() as i32), Signal::SIGKILL);
        let _ = self.driver.wait();
    }
}
