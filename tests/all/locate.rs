//! `locate`: kernel names, profiles, backtraces and messages.

use crate::support::*;
use serde_json::{Value, json};
use std::io::Write;

const TREE: &str = r#"
//- src/k.cu
namespace kiln {
template <class F> __global__ void each(F f) {}
__global__ void stir_slowly(float* x) {}
struct Glaze { __device__ float operator()(float x) { return x; } };
void sand_gpu() { each<<<1, 1>>>([] __device__(float x) { return -x; }); }
void glaze_gpu() { each<<<1, 1>>>(Glaze()); }
void stir(float* x) { stir_slowly<<<1, 1>>>(x); }
}
PYBIND11_MODULE(clay, m) { m.def("sand", &kiln::sand_gpu); m.def("glaze", &kiln::glaze_gpu); m.def("stir", &kiln::stir); }
//- src/fire.cc
namespace kiln {
void Oven::fire(int heat) {
  CHECK(heat < 1300) << "a heat of " << heat << " would melt the " << name;
  TORCH_CHECK(heat > 0, "the oven is too cold, at ", heat,
              " degrees");
  throw Error(fmt::format("{} pots do not fit on shelf {}", count, shelf));
  assert(door.is_closed());
}
}
//- src/lib.rs
fn cool(heat: u32) {
    panic!("cannot cool down from {heat} degrees");
}
//- pkg/soak.py
import triton
@triton.jit
def soak_rows(x): pass
def soak(x):
    """Raises: the bucket holds only 3 litres"""
    soak_rows[(1,)](x)
    raise ValueError(f"the bucket holds only {x.size} litres")
//- pkg/wheel.pyx
def spin(int turns):
    raise ValueError("the wheel cannot do %d turns at once" % turns)
//- tests/test_soak.py
with pytest.raises(ValueError, match="the bucket holds only 3 litres"): pass
"#;

fn locate(project: &Project, input: &str) -> Value {
    project.ask(json!({"op": "locate", "input": input}))
}

/// Each result as `path:line`, with `?` after a guess.
fn lines(project: &Project, response: &Value) -> String {
    let places = project.places(response).into_iter().zip(results(response));
    let line = |(place, result): (String, &Value)| {
        format!(
            "{}{}",
            place.rsplit_once(':').unwrap().0,
            if result["by_name"] == true { "?" } else { "" }
        )
    };
    places.map(line).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check_inputs(cases: &[(&str, &str)]) {
    let project = Project::new(TREE);
    let requests: Vec<Value> =
        cases.iter().map(|(input, _)| json!({"op": "locate", "input": input})).collect();
    let responses = project.batch(&["--no-cache"], &requests);
    let found: Vec<(&str, String)> = cases
        .iter()
        .zip(&responses)
        .map(|((input, _), response)| (*input, lines(&project, response)))
        .collect();
    let wrong: Vec<_> =
        found.iter().zip(cases).filter(|((_, got), (_, wanted))| got != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(responses[0], locate(&project, cases[0].0));
}

#[test]
fn kernel_names_in_every_spelling() {
    check_inputs(&[
        (
            "void kiln::each<kiln::sand_gpu()::{lambda(float)#1}>(kiln::sand_gpu()::{lambda(float)#1})",
            "src/k.cu:2 src/k.cu:5",
        ),
        ("void kiln::each<kiln::Glaze>(kiln::Glaze) [clone .kd]", "src/k.cu:2 src/k.cu:4"),
        ("_ZN4kiln11stir_slowlyEPf", "src/k.cu:3"),
        (
            "ptxas info : Compiling entry function '_ZN4kiln11stir_slowlyEPf' for 'sm_80'",
            "src/k.cu:3",
        ),
        ("_ZN4kiln11stir_slo", "src/k.cu:3?"),
        ("void kiln::(anonymous namespace)::stir_sl...", "src/k.cu:3?"),
        ("stir_slowly.kd", "src/k.cu:3"),
        ("soak_rows", "pkg/soak.py:3"),
        ("soak_rows_0d1d2de", "pkg/soak.py:3?"),
        ("void thrust::each<int>(int)", ""),
    ]);
}

#[test]
fn going_up_from_a_generic_kernel_follows_its_template_argument() {
    let project = Project::new(TREE);
    for (name, key) in [
        ("void kiln::each<kiln::sand_gpu()::{lambda(float)#1}>()", "clay.sand"),
        ("void kiln::each<kiln::Glaze>()", "clay.glaze"),
    ] {
        let mut keys =
            field(&project.ask(json!({"op": "trace", "direction": "up", "key": name})), "key");
        keys.retain(|it| it.starts_with("clay."));
        assert_eq!(keys, [key]);
    }
}

#[test]
fn frames_of_every_tool() {
    let fire = "src/fire.cc:2";
    check_inputs(&[
        (
            "#3  0x00007f1c2a in kiln::Oven::fire (this=0x55d0, heat=900) at /build/src/fire.cc:41",
            fire,
        ),
        (
            "  * frame #0: 0x0000000100003f58 libkiln.dylib`kiln::Oven::fire(this=0x1, heat=9) at fire.cc:41:5",
            fire,
        ),
        ("    #1 0x55d0 in kiln::Oven::fire(int) /build/src/fire.cc:41:5", fire),
        ("[rank0]: frame #2: kiln::Oven::fire(int) + 0x57 (0x7f1c in /opt/libkiln.so)", fire),
        ("#7 kiln::Oven::fire(int) from /opt/libkiln.so:29290835", fire),
        ("  [bt] (2) /opt/libkiln.so(kiln::Oven::fire(int)+0x1c) [0x7f1c]", fire),
        ("/opt/libkiln.so(_ZN4kiln4Oven4fireEi+0x1c)[0x7f1c]", fire),
        ("  0: kiln::Oven::fire(int)\n        at /build/src/fire.cc:41", fire),
        ("  File \"/build/src/fire.cc\", line 41, in kiln::Oven::fire(int)", fire),
        ("=========     at kiln::stir_slowly(float *)+0x70 in /build/src/k.cu:30", "src/k.cu:3"),
        ("=========     at 0x70 in /build/src/k.cu:30:kiln::stir_slowly(float*)", "src/k.cu:3"),
        ("   4: kiln::cool::h0123456789abcdef\n             at ./src/lib.rs:9:5", "src/lib.rs:1"),
        (
            "  File \"/env/site-packages/pkg/soak.py\", line 70, in soak\n    soak_rows(x)",
            "pkg/soak.py:4",
        ),
        ("  File \"pkg/wheel.pyx\", line 2, in pkg.wheel.spin", "pkg/wheel.pyx:1"),
        ("  File \"/env/site-packages/other/soak.py\", line 70, in soak", ""),
        ("#9 0x7f in start_thread () from /lib/libc.so.6", ""),
    ]);
}

#[test]
fn messages_with_their_values() {
    check_inputs(&[
        (
            "InternalError: Check failed: (heat < 1300) is false: a heat of 1500 would melt the vase",
            "src/fire.cc:3",
        ),
        ("\x1b[31mRuntimeError\x1b[0m: the oven is too cold, at -4 degrees", "src/fire.cc:4"),
        ("  what():  12 pots do not fit on shelf 3", "src/fire.cc:6"),
        ("a.out: fire.cc:70: Assertion `door.is_closed()' failed.", "src/fire.cc:7"),
        ("cannot cool down from 900 degrees", "src/lib.rs:2"),
        ("E   ValueError: the bucket holds only 3 litres", "pkg/soak.py:7"),
        ("ValueError: the wheel cannot do 7 turns at once", "pkg/wheel.pyx:2"),
        ("RuntimeError: the oven is too far away for anybody to walk there before noon", ""),
    ]);
}

const TRACE: &str = r#"{"schemaVersion": 1, "traceEvents": [
{"ph": "X", "cat": "kernel", "name": "soak_rows", "dur": 5},
{"ph": "X", "cat": "kernel", "name": "kiln::stir_slowly(float*)", "dur": 10, "args": {"grid": [1, 1, 1]}},
{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "dur": 900},
{"ph": "X", "cat": "kernel", "name": "ampere_sgemm", "dur": 15},
{"ph": "X", "cat": "kernel", "name": "kiln::stir_slowly(float*)", "dur": 20}]}"#;

#[test]
fn every_profiler_gives_calls_and_time() {
    let profiles = [
        TRACE,
        "Time (%),Total Time (ns),Num Calls,Name\n9,99000,1,cudaMalloc\n\nTime (%),Total Time (ns),Instances,Name\n14,5000,1,soak_rows\n86,30000,2,\"kiln::stir_slowly(float *)\"",
        "Start (ns),Duration (us),Name\n1,10,stir_slowly\n2,5,soak_rows\n3,20,stir_slowly",
        "\"Name\",\"Calls\",\"TotalDurationNs\"\n\"stir_slowly.kd\",2,30000\n\"soak_rows.kd\",1,5000",
        "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,stir_slowly,0,10000\n1,stir_slowly,0,10000\n2,stir_slowly,0,20000\n3,soak_rows,0,5000",
        "==PROF== Connected\n\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n0,stir_slowly,Threads,thread,128\n0,stir_slowly,Duration,nsecond,\"10,000\"\n1,stir_slowly,Duration,us,20\n2,soak_rows,Duration,us,5",
        "name;calls;total time (ns)\nstir_slowly;2;30.000,0\nsoak_rows;1;5 000",
        "ID,Kernel Name,gpu__time_duration.sum\n,,us\n0,stir_slowly,10\n1,stir_slowly,20\n2,soak_rows,5",
        "-----  -----  -----  -----\n Name  Self CPU  Self CUDA  # of Calls\n-----  -----  -----  -----\n aten::mm  1.0ms  35.000us  1\n kiln::stir_slowly(flo...  0.000us  0.030ms  2\n soak_rows  0.000us  5.000us  1\nSelf CPU time total: 1.0ms",
    ];
    let project = Project::new(TREE);
    for profile in profiles {
        let response = project.pipe(&["locate"], profile.as_bytes()).json();
        assert_fits_schema(&response);
        let row =
            |it: &Value| json!([it["key"], it["calls"], it["microseconds"], it["launched_by"]]);
        let rows = Value::from_iter(results(&response).iter().map(row));
        assert_eq!(
            rows,
            json!([["kiln::stir_slowly", 2, 30.0, ["clay.stir"]], ["soak_rows", 1, 5.0, ["soak"]]]),
            "{profile}"
        );
    }
}

#[test]
fn a_profile_is_a_table_that_keeps_the_rows_of_libraries() {
    let project = Project::new(TREE);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(TRACE.replace("ampere_sgemm", "ampere\\u001b[2J").as_bytes()).unwrap();
    project.write("trace.json.gz", packed.finish().unwrap());
    let table = project.run(&["locate", "trace.json.gz", "--format", "text"]).stdout;
    let rows: Vec<Vec<&str>> = table.lines().map(|it| it.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["60.0%", "2×", "kiln::stir_slowly", "src/k.cu:3", "clay.stir"]);
    assert_eq!((rows[1][0], rows[1][3], rows.len()), ("30.0%", "-", 3));
    assert!(!table.contains('\x1b'));
}

#[test]
fn an_input_is_read_as_people_save_it() {
    let project = Project::new(TREE);
    let table = "Name,Calls,TotalDurationNs\nsoak_rows,1,5000\n";
    for clean in [table, TRACE, "soak_rows\n#1 kiln::Oven::fire(int)\n"] {
        let wide = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let others =
            [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), clean.replace('\n', "\r")];
        for saved in others.map(String::into_bytes).into_iter().chain([wide]) {
            assert_eq!(
                project.pipe(&["locate"], &saved).json(),
                project.pipe(&["locate"], clean.as_bytes()).json()
            );
        }
    }
    let cut = locate(&project, &TRACE[..TRACE.len() - 9]);
    assert_eq!((results(&cut).len(), cut["warnings"].as_array().unwrap().len()), (2, 1));
}

#[test]
fn bad_input_names_its_cause() {
    let project = Project::new(TREE);
    let long = vec![b'a'; (1 << 20) + 1];
    let cases: [(&[u8], &str); 5] = [
        (b" \n", "empty"),
        (b"SQLite format 3\0", "no text"),
        (b"{\"traceEvents\": [1]}", "Chrome trace"),
        (b"\x1f\x8bxx", "cannot be read"),
        (&long, "limit of 1 MiB"),
    ];
    for (input, cause) in cases {
        let output = project.pipe(&["locate"], input);
        assert!(output.status == 2 && output.stderr.contains(cause), "{cause}: {}", output.stderr);
    }
}
