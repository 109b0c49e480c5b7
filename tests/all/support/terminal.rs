//! A program in tmux, driven by keystrokes.

use super::{Output, Project, run};
use std::time::{Duration, Instant};

pub struct Terminal<'a>(&'a Project);

impl<'a> Terminal<'a> {
    pub fn start(project: &'a Project, command: &[&str]) -> Terminal<'a> {
        let terminal = Terminal(project);
        let started = terminal
            .tmux(&[&["new-session", "-d", "-x", "160", "-y", "40", "env"], command].concat());
        assert_eq!(started.status, 0, "{}", started.stderr);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> Output {
        let mut command = self.0.command("tmux");
        command.env("LANG", "C.UTF-8").env("SHELL", "/bin/sh").env_remove("TMUX");
        run(
            command
                .args(["-u", "-f", "/dev/null", "-S"])
                .arg(self.0.home.join("tmux"))
                .args(arguments),
            b"",
        )
    }

    /// Each item is a key's name or plain text.
    pub fn press(&self, keys: &[&str]) -> &Self {
        for key in keys {
            // A bare Escape would be read as Alt if the next key came before the editor had looked.
            let key = if *key == "Escape" { "\x1b[27u" } else { key };
            self.tmux(&["send-keys", "--", key]);
        }
        self
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"]).stdout
    }

    /// Waits until one line of the screen has all of `texts`.
    #[track_caller]
    pub fn expect(&self, texts: &[&str]) -> &Self {
        let start = Instant::now();
        while !self
            .screen()
            .lines()
            .any(|line| texts.iter().all(|text| format!("{line} ").contains(text)))
        {
            assert!(
                start.elapsed() < Duration::from_secs(30),
                "no {texts:?} in:\n{}",
                self.screen()
            );
            std::thread::sleep(Duration::from_millis(40));
        }
        self
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
