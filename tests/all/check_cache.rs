//! With a snapshot, `check` computes again only what an edit bears on.

use crate::support::*;

/// More files than are checked without the table of what Python defines.
fn project() -> Project {
    let project = Project::new(
        r#"
        //- src/limits.h
        #define THREADS 256
        #define BIND(name) m.def(#name, &name)
        //- src/ext.cc
        #include "limits.h"
        int fire(int heat) { return heat; }
        PYBIND11_MODULE(ext, m) { BIND(fire); }
        TVM_REGISTER_GLOBAL("kiln.Load");
        TVM_REGISTER_GLOBAL("kiln.Cool");
        //- src/blur.cu
        #include "limits.h"
        __global__ void blur() {}
        void run() { blur<<<1, THREADS>>>(); }
        //- pkg/__init__.py
        //- pkg/native.py
        from ext import fire
        //- pkg/hooks.py
        register_func("kiln.Glaze", glaze)
        //- pkg/user.py
        from .native import fire
        fire(900)
        get_global_func("kiln.Load")
        get_global_func("kiln.Glaze")
        "#,
    );
    (0..40).for_each(|n| project.write(format!("other/m{n}.py"), "import os\nos.getcwd()\n"));
    assert_eq!(project.run(&["check", "--cache"]).status, 0);
    project
}

#[test]
fn every_edit_that_bears_on_a_finding_is_seen() {
    for (change, code) in [
        ("sed -i 's/fire(900)/fire(900, 1)/' pkg/user.py", "argument-count"),
        ("sed -i 's/int heat/int heat, int hours/' src/ext.cc", "argument-count"),
        ("echo 'from ext import fier as fire' > pkg/native.py", "unresolved-key"),
        ("sed -i 's/kiln.Load/kiln.Lade/' src/ext.cc", "unresolved-key"),
        ("sed -i 's/kiln.Glaze/kiln.Glace/' pkg/hooks.py", "unresolved-key"),
        ("rm pkg/hooks.py", "unresolved-key"),
        ("sed -i 's/#name/\"x_\" #name/' src/limits.h", "unresolved-key"),
        ("sed -i 's/256/2048/' src/limits.h", "block-too-large"),
        ("echo 'TVM_REGISTER_GLOBAL(\"kiln.Cool\");' >> src/blur.cu", "duplicate-key"),
        ("echo 'get_global_func(\"kiln.Lode\")' >> other/m7.py", "unresolved-key"),
        ("echo 'get_global_func(\"kiln.Lode\")' > other/a.py", "unresolved-key"),
    ] {
        let project = project();
        assert_eq!(project.shell(&format!("cp -R . ../before; {change}")).status, 0);
        let kept = project.run(&["check"]).json();
        assert_eq!(kept, project.run(&["check", "--no-cache"]).json(), "{change}");
        assert_eq!(field(&kept, "code").first().map(String::as_str), Some(code), "{change}");
        assert_eq!(project.shell("rm -f other/a.py; cp -R ../before/. .").status, 0);
        assert_eq!(results(&project.run(&["check"]).json()).len(), 0, "undone: {change}");
    }
}

#[test]
fn an_edit_that_explains_a_missing_key_is_seen() {
    for explanation in [
        "register_func('kiln.Lode', f)",
        "def add(name): register_func('kiln.' + name, f)",
        "def add(module): setattr(module, 'Lo' + 'de', f)",
    ] {
        let project = project();
        project.write("other/m1.py", "get_global_func('kiln.Lode')\n");
        assert_eq!(project.run(&["check"]).status, 1);
        project.write("other/m2.py", explanation);
        assert_eq!(project.run(&["check"]).json(), project.run(&["check", "--no-cache"]).json());
    }
}

#[test]
fn only_the_files_that_an_edit_bears_on_are_checked_again() {
    let project = project();
    let computed = || project.logged(&["check"], "", "compute name=\"files\"").len();
    assert_eq!(computed(), 0);
    project.write("other/m3.py", "import os\nos.getpid()\n");
    assert_eq!((computed(), computed()), (1, 0));
    project.write("pkg/native.py", "\nfrom ext import fire\n");
    assert_eq!(computed(), 2);
}

#[test]
fn damage_and_unsaved_text_leave_no_trace() {
    let project = project();
    let unsaved = serde_json::json!({"op": "check", "buffers": {"pkg/user.py": "get_global_func('kiln.Secret')"}});
    assert_eq!(field(&project.batch(&[], &[unsaved])[0], "key"), ["kiln.Secret"]);
    assert_eq!(project.shell("grep -l Secret ../cache/*").stdout, "");
    assert_eq!(project.run(&["check"]).status, 0);

    assert_eq!(project.shell("truncate -s -9 ../cache/*.ledger").status, 0);
    assert_eq!(project.run(&["check"]).json(), project.run(&["check", "--no-cache"]).json());
    project.run(&["cache", "clear"]);
    assert_eq!(project.shell("ls ../cache").stdout, "");
}
