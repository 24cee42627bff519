//! Bins the example loan book and clusters five countries. Run it from the root of the repository.

use dendrobin::{BinOptions, ClusterOptions, ReadOptions, Run, bin, cluster, open};

fn main() -> dendrobin::Result<()> {
    let (reading, run) = (ReadOptions::default(), Run::default());

    let loans = open("examples/loans.csv", &reading, &run)?;
    let options = BinOptions { target: Some("default".into()), ..BinOptions::default() };
    for column in bin(&loans, &options, &run)?.columns() {
        println!("{}: IV {:.3}", column.name(), column.table().iv.unwrap_or(0.0));
    }

    let countries = open("examples/asean.csv", &reading, &run)?;
    let clusters = cluster(&countries, &ClusterOptions::default(), &run)?;
    println!("clusters: {:?}", clusters.labels());
    Ok(())
}
