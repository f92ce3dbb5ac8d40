//! Every workload under criterion, for tracking changes to the engine.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use engine_bench::{Data, workloads};

fn all(criterion: &mut Criterion) {
    let data = Data::simulate();
    for workload in workloads(&data) {
        let mut group = criterion.benchmark_group(&workload.name);
        group.sample_size(10).throughput(Throughput::Elements(workload.units));
        group.bench_function(workload.runner, |bencher| bencher.iter(|| (workload.run)(1)));
    }
}

criterion_group!(benches, all);
criterion_main!(benches);
