//! Joins each form in a table of lanes with its row in a table of costs.

use std::fmt::Write;

use crate::cpus;
use crate::rows::{self, Row};

pub fn generate(lanes_table: &str, costs_table: &str) -> String {
    let costs = rows::read(costs_table);
    if !cpus::models().iter().map(|model| &model.words[1]).eq(&costs[0].words[2..]) {
        costs[0].fail("these are not the processors of cost-models.txt: run scripts/lane-costs");
    }
    let (mut out, mut jobs) = (String::from("&[\n"), Vec::new());
    for row in rows::read(lanes_table) {
        let [name, domain, lanes, forms @ ..] = &row.words[..] else {
            row.fail("expected a mnemonic, a domain, lanes and forms")
        };
        let is_float = match domain.as_str() {
            "float" => true,
            "int" => false,
            _ => row.fail("the domain is `int` or `float`"),
        };
        for form in forms {
            let width = match form.get(..1) {
                Some("x") => "B128",
                Some("y") => "B256",
                Some("z") => "B512",
                _ => row.fail(format!("unknown form `{form}`")),
            };
            let last = match &form[1..] {
                "" => "Vector",
                "m" => "Memory",
                "g" => "Gpr",
                _ => row.fail(format!("unknown form `{form}`")),
            };
            let Some(cost) =
                costs.iter().find(|cost| cost.words[0] == *name && cost.words[1] == *form)
            else {
                row.fail(format!("form `{form}` has no costs: run scripts/lane-costs"))
            };
            let timings: Vec<_> = cost.words[2..].iter().map(|cell| timing(cost, cell)).collect();
            let own = (lanes.clone(), form.clone());
            let job = jobs.iter().position(|other| *other == own).unwrap_or(jobs.len());
            jobs.push(own);
            writeln!(
                out,
                "LaneForm {{ op: crate::{}, lanes: {lanes}, width: Width::{width}, \
                 last: LastOperand::{last}, is_float: {is_float}, job: {job}, timings: [{}] }},",
                name.to_uppercase(),
                timings.join(", ")
            )
            .expect("a string takes any text");
        }
    }
    out + "]"
}

fn timing(row: &Row, cell: &str) -> String {
    let figures: Result<Vec<f64>, _> = cell.split('/').map(str::parse).collect();
    let Ok(&[uops, latency, throughput]) = figures.as_deref() else {
        row.fail(format!("`{cell}` is not uops/latency/throughput"))
    };
    let busy = (throughput * 100.0).round();
    format!("Timing {{ uops: {uops}, latency: {latency}, busy_percent: {busy} }}")
}
