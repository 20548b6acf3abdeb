//! A headless Chromium, driven over a pipe with the DevTools protocol.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use serde_json::{Value as Json, json};

const FLAGS: [&str; 7] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--no-first-run",
];

pub struct Browser {
    process: Child,
    input: ChildStdin,
    messages: Receiver<Json>,
    /// Events that arrived while a call waited for its answer.
    events: VecDeque<Json>,
    last_id: u64,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn launch(program: &Path, flags: &[&str]) -> std::io::Result<Self> {
        let profile = tempfile::tempdir()?;
        // Chromium wants its pipe on descriptors 3 and 4, and refuses to run its sandbox as root.
        let script =
            r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox; exec "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
        let mut command = Command::new("sh");
        command
            .args(["-c", script, "sh"])
            .arg(program)
            .args(FLAGS)
            .args(flags)
            .arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
        let (sender, messages) = crossbeam_channel::unbounded();
        std::thread::spawn(move || {
            let frames = BufReader::new(output).split(0).map_while(Result::ok);
            frames
                .filter_map(|frame| serde_json::from_slice(&frame).ok())
                .try_for_each(|message| sender.send(message))
        });
        Ok(Self { process, input, messages, events: VecDeque::new(), last_id: 0, _profile: profile })
    }

    /// Sends a command without waiting, and gives the id that its answer will carry.
    pub fn send(&mut self, session: Option<&str>, method: &str, params: &Json) -> Result<u64, String> {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.input.write_all(format!("{message}\0").as_bytes()).map_err(|_| "Chromium has stopped")?;
        Ok(self.last_id)
    }

    /// Sends a command that no page's script can hold up, and waits for its result.
    pub fn call(&mut self, session: Option<&str>, method: &str, params: &Json) -> Result<Json, String> {
        let id = self.send(session, method, params)?;
        loop {
            let mut message = self
                .messages
                .recv_timeout(Duration::from_secs(60))
                .map_err(|_| "Chromium does not answer")?;
            if message["id"] != id {
                self.events.push_back(message);
            } else if let Some(error) = message.get("error") {
                return Err(format!("Chromium refused {method}: {}", error["message"]));
            } else {
                return Ok(message["result"].take());
            }
        }
    }

    /// The next event or answer, if one comes in time.
    pub fn next(&mut self, within: Duration) -> Result<Option<Json>, String> {
        match self.events.pop_front().map_or_else(|| self.messages.recv_timeout(within), Ok) {
            Ok(message) => Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err("Chromium has stopped".to_owned()),
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // A clean exit also ends its child processes. The pipe closes when it is done.
        if self.send(None, "Browser.close", &json!({})).is_ok() {
            while self.messages.recv_timeout(Duration::from_secs(2)).is_ok() {}
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
