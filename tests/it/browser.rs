//! A tab of a real Chromium, driven as a user would drive it.

#[path = "../../src/extract/source/render/browser.rs"]
mod devtools;

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::server::eventually;

pub struct Tab {
    browser: devtools::Browser,
    session: String,
}

impl Tab {
    /// No name resolves, so a page can use nothing but the test's own server.
    pub fn open(url: &str) -> Self {
        let flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
        let mut browser = devtools::Browser::launch(&which::which("chromium").unwrap(), &flags).unwrap();
        let target = browser.call(None, "Target.createTarget", &json!({"url": "about:blank"})).unwrap();
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        let session = browser.call(None, "Target.attachToTarget", &attach).unwrap()["sessionId"].take();
        let mut tab = Self { browser, session: session.as_str().unwrap().to_owned() };
        tab.call("Runtime.enable", json!({}));
        tab.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        tab.call("Page.navigate", json!({"url": url}));
        tab
    }

    pub fn call(&mut self, method: &str, params: Json) -> Json {
        self.browser.call(Some(&self.session), method, &params).unwrap()
    }

    /// Waits until a script gives something other than nothing or false.
    #[track_caller]
    pub fn until(&mut self, script: &str) -> Json {
        let params = json!({"expression": script, "returnByValue": true});
        eventually(script, || {
            let mut reply = self.browser.call(Some(&self.session), "Runtime.evaluate", &params).ok()?;
            Some(reply["result"]["value"].take()).filter(|value| !value.is_null() && *value != false)
        })
    }

    /// Waits for an element that has this text, and gives its middle.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, text: &str) -> Json {
        self.until(&format!(
            "[...document.querySelectorAll({selector:?})].filter(it => it.textContent.includes({text:?})).slice(0, 1)
                .map(it => (it.scrollIntoView({{block: 'center'}}), it.getBoundingClientRect()))
                .map(box => [box.x + box.width / 2, box.y + box.height / 2])[0]"
        ))
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        self.until("document.readyState == 'complete'");
        let middle = self.sees(selector, text);
        self.click_at(&middle);
    }

    pub fn click_at(&mut self, middle: &Json) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn write(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// A key by its name, such as `Tab` or `Ctrl+Enter`.
    pub fn press(&mut self, key: &str) {
        let (modifiers, key) = key.strip_prefix("Ctrl+").map_or((0, key), |key| (2, key));
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key, "modifiers": modifiers}));
        }
    }

    /// What scripts have thrown and not caught.
    pub fn errors(&mut self) -> Vec<Json> {
        let events = std::iter::from_fn(|| self.browser.next(Duration::ZERO).unwrap());
        events.filter(|event| event["method"] == "Runtime.exceptionThrown").collect()
    }
}
