//! Java's native methods.

use crate::support::*;

const OVEN: &str = r#"
//- org/kiln/Oven.java
package org.kiln;
public class Oven {
    // native void inComment();
    public native void heat_up(int degrees);
    static native long open(String name);
    static native long open(int number);
}"#;

const OPENS: &str = r#"
//- open.c
JNIEXPORT jlong JNICALL Java_org_kiln_Oven_open__Ljava_lang_String_2(JNIEnv* env, jclass c, jstring name) { return 0; }
JNIEXPORT jlong JNICALL Java_org_kiln_Oven_open__I(JNIEnv* env, jclass c, jint number) { return 1; }"#;

const HEAT: &str = "JNIEXPORT void JNICALL Java_org_kiln_Oven_heat_1up(JNIEnv* env, jobject self, jint degrees) {}";

fn lines(files: &str) -> Vec<String> {
    field(&Project::new(files).at_cursor("definition"), "text")
}

#[test]
fn a_method_and_its_function_lead_to_each_other() {
    let files = format!("{OVEN}{OPENS}\n//- heat.c\n{HEAT}");
    assert_eq!(lines(&files.replace("void heat_up", "void he$0at_up")), [HEAT]);
    assert!(lines(&files.replace("Oven_heat", "Oven_he$0at"))[0].contains("native void heat_up"));
    let overload = lines(&files.replace("open(int", "op$0en(int"));
    assert!(matches!(&overload[..], [only] if only.contains("open__I(")), "{overload:?}");
}

#[test]
fn a_table_registers_a_method() {
    let table = r#"
//- load.cc
static void warm(JNIEnv* env, jobject self, jint degrees) {}
static JNINativeMethod methods[] = {{"heat_up", "(I)V", (void*)warm}};
jint JNI_OnLoad(JavaVM* vm, void*) { env->RegisterNatives(env->FindClass("org/kiln/Oven"), methods, 1); }"#;
    let project = Project::new(&format!("{OVEN}{table}").replace("void heat_up", "void he$0at_up"));
    assert_eq!(project.places(&project.at_cursor("definition")), ["load.cc:2:39"]);
    assert_eq!(project.places(&project.at_cursor("implementation")), ["load.cc:1:13"]);
}

#[test]
fn check_reports_what_the_jvm_will_not_join() {
    let stray = format!("//- heat.c\n{HEAT}\n{}", HEAT.replace("heat_1up", "cool"));
    check_findings(
        &format!("{OVEN}{OPENS}"),
        &[
            (&format!("//- heat.c\n{HEAT}"), ""),
            (&format!("//- heat.cc\nextern \"C\" {HEAT}"), ""),
            (&format!("//- heat.cc\n#include \"org_kiln_Oven.h\"\n{HEAT}"), ""),
            (&format!("//- heat.cc\n{HEAT}"), "error missing-c-linkage"),
            ("", "error unresolved-key: nothing defines Java_org_kiln_Oven_heat_1up"),
            (&stray, "warning orphan-implementation"),
        ],
    );
    // None of the class's functions is here, so its library is another project's.
    check_findings(OVEN, &[("", "")]);
}
