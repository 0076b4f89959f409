//! Takes the place of libtest's `main` in a test binary, to run tests in any order and under dtplan's conditions.
//! Without a request it is that `main`. It uses the standard library alone.
#![feature(test)]
extern crate test;

mod hooks;
mod state;
mod writes;

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::sync::Arc;
use test::{TestDescAndFn, TestFn};

const THREADS: usize = 16;

/// dtplan's orders: a word and a value on each line.
struct Request(Vec<(String, String)>);

impl Request {
    fn all<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |line| line.0 == word).map(|line| line.1.as_str())
    }

    fn number(&self, word: &str) -> Option<i64> {
        self.all(word).next()?.parse().ok()
    }
}

/// Writes one event. The fields are names and paths, which `{:?}` spells as JSON does.
fn emit(mut events: &File, event: &str, fields: &[(&str, &str)]) {
    let fields: String = fields.iter().map(|(key, value)| format!(",{key:?}:{value:?}")).collect();
    let _ = events.write_all(format!("{{\"event\":{event:?}{fields}}}\n").as_bytes());
}

pub fn run(tests: &[&TestDescAndFn]) {
    let Some(path) = std::env::var_os("DTPLAN_CARGO") else {
        return test::test_main_static(tests);
    };
    // A test that starts its own binary must not hand these orders on.
    std::env::remove_var("DTPLAN_CARGO");
    let text = std::fs::read_to_string(path).expect("dtplan's request");
    let request = Request(text.lines().filter_map(|line| line.split_once(' ')).map(|(a, b)| (a.into(), b.into())).collect());
    let events = OpenOptions::new().append(true).create(true).open(request.all("events").next().unwrap_or_default());
    let events = Arc::new(events.expect("dtplan's file of events"));
    let wanted: Vec<_> = request.all("test").filter_map(|name| tests.iter().copied().find(|test| test.desc.name.as_slice() == name)).collect();
    let baseline = state::Baseline::take(request.all("static"));
    let stop = std::env::var_os("DTPLAN_SCRATCH").map(|dir| std::path::Path::new(&dir).join("run/stop"));
    let jitter = request.number("jitter");
    hooks::pin_hashing(request.number("hashing"));
    if request.number("follow").is_some() {
        writes::follow();
    }
    if request.number("together").is_some() {
        run_group(starting_order(wanted, jitter).iter().map(|test| prepared(test, &events, jitter)).collect());
    } else {
        for (index, test) in wanted.iter().enumerate() {
            if stop.as_ref().is_some_and(|stop| stop.exists()) {
                break;
            }
            if index + 1 == wanted.len() {
                report_and_rewind(&request, &baseline, &events);
            }
            hooks::set_clock(request.number("clock"));
            run_group(vec![prepared(test, &events, jitter)]);
        }
    }
    emit(&events, "done", &[]);
    std::process::exit(0);
}

/// Under jitter, tests start in a random order, and the last one is always among the first to get a thread.
fn starting_order(mut tests: Vec<&TestDescAndFn>, jitter: Option<i64>) -> Vec<&TestDescAndFn> {
    if let Some((seed, traced)) = jitter.and_then(|seed| Some((seed, tests.pop()?))) {
        let draw = |test: &TestDescAndFn| hooks::draw(!seed, test.desc.name.as_slice());
        tests.sort_by_key(|test| draw(test));
        tests.insert(draw(traced) as usize % THREADS.min(tests.len() + 1), traced);
    }
    tests
}

/// Says what the earlier tests changed, and puts some of it back as it was after so many writes.
fn report_and_rewind(request: &Request, baseline: &state::Baseline, events: &File) {
    for (name, kind) in baseline.changed() {
        emit(events, "change", &[("name", &name), ("kind", kind)]);
    }
    let names: Vec<_> = request.all("reset").collect();
    let mut writes = writes::take();
    writes.retain(|write| names.is_empty() || names.contains(&write.name().as_str()));
    let keep = request.number("keep").unwrap_or(0) as usize;
    for write in writes.iter().filter(|_| keep == 0) {
        emit(events, "write", &[("name", &write.name()), ("message", &write.places())]);
    }
    names.iter().for_each(|name| baseline.reset(name));
    writes.iter().take(keep).for_each(writes::Write::redo);
}

fn prepared(test: &TestDescAndFn, events: &Arc<File>, jitter: Option<i64>) -> TestDescAndFn {
    let (events, desc) = (events.clone(), test.desc.clone());
    let name = desc.name.as_slice().to_owned();
    let body = match test.testfn {
        TestFn::StaticTestFn(body) => body,
        _ => || Ok(()),
    };
    let testfn = TestFn::DynTestFn(Box::new(move || {
        emit(&events, "start", &[("test", &name)]);
        hooks::shake(jitter, &name);
        body()
    }));
    TestDescAndFn { desc, testfn }
}

/// libtest runs the group and prints its results, under the options of the command line.
fn run_group(tests: Vec<TestDescAndFn>) {
    let args: Vec<String> = std::env::args().collect();
    let mut options = test::test::parse_opts(&args).expect("no call for help").expect("libtest's options");
    options.filters.clear();
    options.skip.clear();
    // With one thread, some versions run a test on the main thread, where it would share thread-local state.
    options.test_threads = Some(tests.len().clamp(2, THREADS));
    test::run_tests_console(&options, tests).expect("libtest's output");
}
