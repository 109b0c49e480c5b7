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
        r#"
        //- .git/info/exclude
        //- r.h
        #define REG(n) TVM_REGISTER_GLOBAL("k." #n)
        //- src/a.cc
        REG(a);
        "#,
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

#[test]
fn forgets_a_deleted_file_and_keeps_the_others_apart() {
    let project = cached();
    project.write("old/bygone.cc", "REG(b);");
    project.write("src/z.cc", "REG(z);");
    assert_eq!(project.run(&["cache", "build"]).status, 0);
    assert_eq!(project.shell("rm -r old; echo 'REG(c);' > src/c.cc").status, 0);
    for _ in 0..2 {
        for (key, file) in [("k.a", "src/a.cc"), ("k.c", "src/c.cc"), ("k.z", "src/z.cc")] {
            let response = project.run(&["def", "--key", key]).json();
            assert_eq!(project.places(&response), [format!("{file}:1:1")]);
        }
    }
    assert_eq!(project.shell("grep -c bygone ../cache/*.manifest").stdout, "0\n");
}

#[test]
fn writes_its_pack_anew_after_many_changes() {
    let project = cached();
    (0..70).for_each(|n| project.write(format!("more/m{n}.cc"), format!("REG(m{n});")));
    for _ in 0..2 {
        assert_eq!(keys(&project).len(), 71);
        assert_eq!(field(&project.run(&["def", "--key", "k.m69"]).json(), "key"), ["k.m69"]);
    }
    assert_eq!(state(&project), "fresh");
}

#[test]
fn that_of_a_root_which_is_gone_can_be_cleared() {
    let project = cached();
    let left = || project.shell("ls ../cache | wc -l").stdout.trim().to_owned();
    let script = "for w in w1 w2 w3; do mkdir $w; echo 'int x;' > $w/a.cc; done
                  echo \"roots = ['../src']\" > w1/.ffinav.toml
                  for w in w1 w2 w3; do ffinav --root $w cache build; done; rm -r w1 w2 w3";
    assert_eq!((project.shell(script).status, left().as_str()), (0, "8"));
    assert_eq!(
        (project.run(&["--root", "w1", "cache", "clear"]).status, left().as_str()),
        (0, "6")
    );
    assert_eq!((project.run(&["cache", "clear", "--orphans"]).status, left().as_str()), (0, "2"));
    assert_ne!(state(&project), "missing");
}

#[test]
fn keeps_no_read_error_past_its_cause() {
    let project = cached();
    // In a user namespace, the power to read anything comes and goes while the files stay the same.
    let output = project.shell(
        "chmod 000 src/a.cc; mkdir hidden; echo 'REG(b);' > hidden/b.cc; chmod 000 hidden; sleep 0.1
         weak='setpriv --bounding-set=-dac_override,-dac_read_search'
         if [ $(id -u) = 0 ]; then strong=; else strong='unshare --map-root-user'; weak=; fi
         $weak ffinav cache build; $weak ffinav list; $strong ffinav list; chmod 700 hidden",
    );
    let [_, refused, allowed] = &output.lines()[..] else { panic!("{}", output.stderr) };
    assert_eq!((results(refused).len(), refused["warnings"].as_array().unwrap().len()), (0, 2));
    assert_eq!(field(allowed, "key"), ["k.a", "k.b"]);
    assert_eq!(allowed["warnings"].to_string(), "[]");
}
