//! What tests leave changed: the environment, the working directory and statics.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// dtplan reads the symbol table, and gives each static's place as a distance from this one.
#[no_mangle]
static mut DTPLAN_ANCHOR: u8 = 1;

pub const DIRECTORY: &str = "the working directory";

pub fn variable_name(variable: &OsStr) -> String {
    format!("${}", variable.to_string_lossy())
}

struct Static {
    name: String,
    address: *mut u8,
    was: Vec<u8>,
}

impl Static {
    /// Reads "DISTANCE SIZE NAME".
    fn find(line: &str) -> Option<Static> {
        let mut words = line.splitn(3, ' ');
        let (distance, size): (isize, usize) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let address = std::hint::black_box(std::ptr::addr_of_mut!(DTPLAN_ANCHOR) as usize).wrapping_add_signed(distance) as *mut u8;
        let mut found = Static { name: words.next()?.into(), address, was: vec![0; size] };
        found.was = found.bytes();
        Some(found)
    }

    fn bytes(&self) -> Vec<u8> {
        // SAFETY: the symbol table says that these bytes are a static of this program.
        (0..self.was.len()).map(|i| unsafe { self.address.add(i).read_volatile() }).collect()
    }
}

pub struct Baseline {
    variables: BTreeMap<OsString, OsString>,
    directory: Option<PathBuf>,
    statics: Vec<Static>,
}

impl Baseline {
    pub fn take<'a>(statics: impl Iterator<Item = &'a str>) -> Baseline {
        let statics = statics.filter_map(Static::find).collect();
        Baseline { variables: std::env::vars_os().collect(), directory: std::env::current_dir().ok(), statics }
    }

    /// Lists the name and kind of each piece of state that differs.
    pub fn changed(&self) -> Vec<(String, &'static str)> {
        let now: BTreeMap<_, _> = std::env::vars_os().collect();
        let names = now.keys().chain(self.variables.keys().filter(|name| !now.contains_key(*name)));
        let variables = names.filter(|name| now.get(*name) != self.variables.get(*name));
        let mut changed: Vec<_> = variables.map(|name| (variable_name(name), "env")).collect();
        if std::env::current_dir().ok() != self.directory {
            changed.push((DIRECTORY.into(), "directory"));
        }
        changed.extend(self.statics.iter().filter(|s| s.bytes() != s.was).map(|s| (s.name.clone(), "variable")));
        changed
    }

    pub fn reset(&self, name: &str) {
        if let Some(variable) = name.strip_prefix('$') {
            match self.variables.get(&OsString::from(variable)) {
                Some(value) => std::env::set_var(variable, value),
                None => std::env::remove_var(variable),
            }
        } else if let (DIRECTORY, Some(directory)) = (name, &self.directory) {
            let _ = std::env::set_current_dir(directory);
        }
        for s in self.statics.iter().filter(|s| s.name == name) {
            // SAFETY: no test is running, and these are the bytes of the static's constant initialiser, which own
            // nothing. What it has come to own is leaked.
            unsafe { std::ptr::copy_nonoverlapping(s.was.as_ptr(), s.address, s.was.len()) };
        }
    }
}
