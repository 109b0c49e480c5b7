use crate::support::*;
use std::os::unix::fs::PermissionsExt;

fn keys(project: &Project) -> Vec<String> {
    field(&project.run(&["list", "k*"]).json(), "key")
}

fn state(project: &Project) -> String {
    project.run(&["cache", "status"]).json()["state"].as_str().unwrap().to_owned()
}

fn cached() -> Project {
    let project = Project::new(
        "//- .git/info/exclude\n//- r.h\n#define REG(n) TVM_REGISTER_GLOBAL(\"k.\" #n)\n//- src/a.cc\nREG(a);",
    );
    // Stamps are trusted only once the file system's clock has moved on.
    std::thread::sleep(std::time::Duration::from_millis(60));
    assert_eq!(project.run(&["cache", "build"]).status, 0);
    project
}

#[test]
fn notices_every_change() {
    for (change, expected) in [
        ("cp -p src/a.cc t; printf 'REG(b);\\n' > src/a.cc; touch -r t src/a.cc", vec!["k.b"]),
        ("mkdir new; echo 'REG(b);' > new/b.cc", vec!["k.a", "k.b"]),
        ("rm -r src", vec![]),
        ("mv src/a.cc src/a.txt", vec![]),
        ("sed -i.old s/k[.]/k_/ r.h", vec!["k_a"]),
        ("(echo '#if 0'; cat r.h; echo '#endif') > t; cat t > r.h", vec![]),
        ("rm r.h", vec![]),
        ("echo src > .gitignore", vec![]),
        ("echo src > ../.ignore", vec![]),
        ("echo src > .git/info/exclude", vec![]),
        ("mkdir -p ~/.config/git; echo src > ~/.config/git/ignore", vec![]),
        ("echo \"exclude = ['src']\" > .ffinav.toml", vec![]),
    ] {
        let project = cached();
        assert_eq!(project.shell(change).status, 0);
        assert_ne!(state(&project), "fresh", "{change}");
        assert_eq!(keys(&project), expected, "{change}");
        assert_eq!(
            (state(&project).as_str(), keys(&project)),
            ("fresh", keys(&project)),
            "{change}"
        );
    }
}

#[test]
fn damage_never_changes_an_answer_and_is_repaired() {
    let project = cached();
    for entry in std::fs::read_dir(project.home.join("cache")).unwrap() {
        let path = entry.unwrap().path();
        let whole = std::fs::read(&path).unwrap();
        let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 4], &whole[at + 1..]].concat();
        for damaged in [
            Vec::new(),
            whole[..whole.len() / 2].to_vec(),
            flipped(16),
            flipped(whole.len() / 2),
            b"something else".to_vec(),
        ] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(state(&project), "unusable");
            assert_eq!(field(&project.run(&["def", "--key", "k.a"]).json(), "key"), ["k.a"]);
            project.run(&["cache", "build"]);
        }
        std::fs::write(&path, "").unwrap();
        assert_eq!((keys(&project).len(), state(&project).as_str()), (1, "fresh"));
    }
}

#[test]
fn another_build_rebuilds_it() {
    let project = cached();
    let output = project.shell(&format!(
        "cp '{BINARY}' ../other; ../other cache status; ../other list >/dev/null; ../other cache status"
    ));
    assert_eq!(
        output.lines().iter().map(|line| line["state"].clone()).collect::<Vec<_>>(),
        ["unusable", "fresh"]
    );
}

#[test]
fn many_writers_kills_and_a_full_disk_do_no_harm() {
    let project = cached();
    let output = project.shell(
        "for i in $(seq 20); do (timeout -s KILL 0.0$i ffinav cache build >/dev/null; ffinav def --cache --key k.a --format location) & done; wait
         echo 'REG(a); REG(b);' > src/a.cc
         (trap '' XFSZ; ulimit -f 0; ffinav def --key k.b --format location)
         FFINAV_CACHE_DIR=r.h/cache ffinav def --cache --key k.b --format location",
    );
    assert_eq!(
        output.stdout.lines().filter(|line| line.contains("src/a.cc:1:")).count(),
        22,
        "{}",
        output.stderr
    );
    assert_eq!(output.stderr.matches("cannot write the snapshot").count(), 2);
}

#[test]
fn is_private_holds_no_unsaved_text_and_clears_only_itself() {
    let project = cached();
    project.pipe(&["symbols", "--stdin", "src/a.cc"], b"REG(secret);");
    let entries: Vec<_> = std::fs::read_dir(project.home.join("cache"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(entries.len(), 2);
    for path in entries {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
        assert!(!String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("secret"));
    }
    project.write("../cache/mine.txt", "");
    project.run(&["cache", "clear"]);
    assert_eq!(
        (state(&project).as_str(), project.shell("ls ../cache").stdout.as_str()),
        ("missing", "mine.txt\n")
    );
}

#[test]
fn one_of_format_1_is_rebuilt_without_a_word() {
    let project = cached();
    let manifest = project.run(&["cache", "status"]).json()["path"].as_str().unwrap().to_owned();
    let mut bytes = std::fs::read(&manifest).unwrap();
    let magic = b"ffinav snapshot 1\n";
    bytes[..magic.len()].copy_from_slice(magic);
    std::fs::write(&manifest, bytes).unwrap();
    assert_eq!(state(&project), "unusable");

    let output = project.run(&["def", "--key", "k.a"]);
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    assert_eq!(output.json()["warnings"], serde_json::json!([]));
    assert_eq!(state(&project), "fresh");
}
