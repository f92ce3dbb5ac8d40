//! Runs one part of the benchmark; `compare.py` calls it.

use std::process::ExitCode;

use engine_bench::{Data, scaling, shapes, sums, tree, workloads};

fn main() -> ExitCode {
    let data = Data::simulate();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["data"] => println!("{}", serde_json::json!(data)),
        ["workloads", ref names @ ..] => {
            let wanted =
                |name: &str| names.is_empty() || names.iter().any(|start| name.starts_with(start));
            workloads(&data)
                .iter()
                .filter(|workload| wanted(&workload.name))
                .for_each(|workload| workload.report(7));
        }
        ["sizes"] => scaling::print_sizes(&data),
        ["threads"] => scaling::print_threads(&data),
        ["shapes"] => shapes::print(&data),
        ["sums"] => sums::print(&data),
        ["tree", path] => {
            let printed = std::fs::read_to_string(path).and_then(|json| Ok(tree::print(&json)?));
            if let Err(error) = printed {
                eprintln!("{path}: {error}");
                return ExitCode::FAILURE;
            }
        }
        _ => {
            eprintln!(
                "usage: engine-bench data | workloads [NAME…] | sizes | threads | shapes | sums | tree FILE"
            );
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
