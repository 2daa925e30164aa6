//! What the options ask to be told about the JIT, once the program has ended in whatever way.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use grivet::host::Stream;
use grivet::{CodeReport, Engine};

use super::options::Run;

pub struct Reports {
    files: Vec<(PathBuf, File, CodeReport)>,
    trees: bool,
    statistics: bool,
}

fn complaint(path: &Path, error: std::io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

impl Reports {
    /// The files are made first, so that a bad path is refused at once and the script cannot change where they go.
    pub fn open(run: &Run) -> Result<Reports, String> {
        let mut files = Vec::new();
        if let Some(path) = &run.jit_dump {
            files.push((path.clone(), File::create(path).map_err(|error| complaint(path, error))?, CodeReport::Elf));
        }
        if run.perf_map {
            // perf looks only here. Anyone can write to the directory, so nothing that is there already is followed.
            let path = PathBuf::from(format!("/tmp/perf-{}.map", std::process::id()));
            _ = fs::remove_file(&path);
            let file = File::create_new(&path).map_err(|error| complaint(&path, error))?;
            files.push((path, file, CodeReport::PerfMap));
        }
        Ok(Reports { files, trees: run.print_trees, statistics: run.jit_stats })
    }

    pub fn write(self, engine: &mut Engine) -> Result<(), String> {
        if self.trees {
            Stream::Err.write(&engine.code_report(CodeReport::Graphviz));
        }
        if self.statistics {
            Stream::Err.write(format!("{}\n", engine.jit_statistics().trim_end()).as_bytes());
        }
        self.files.into_iter().try_for_each(|(path, mut file, format)| {
            file.write_all(&engine.code_report(format)).map_err(|error| complaint(&path, error))
        })
    }
}
