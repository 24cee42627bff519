use dendrobin_render::Digits::{Decimals, Exact, Significant};
use dendrobin_render::{count, number, percent};

#[test]
fn numbers_keep_the_digits_that_matter() {
    for (value, digits, text) in [
        (0.73786012, Significant(7), "0.7378601"),
        (100.0, Significant(4), "100"),
        (9.99996, Significant(4), "10"),
        (1_700_000_025.4, Significant(4), "1700000025"),
        (0.00046371, Significant(2), "0.00046"),
        (-1.23456e-9, Significant(4), "-1.235e-9"),
        (1e200, Significant(4), "1e200"),
        (1e200, Decimals(4), "1e200"),
        (-0.00001, Decimals(4), "0.0000"),
        (-0.0, Exact, "0"),
        (0.1 + 0.2, Exact, "0.30000000000000004"),
        (5e-324, Exact, "5e-324"),
        (f64::NEG_INFINITY, Significant(4), "-inf"),
    ] {
        assert_eq!(number(value, digits), text);
    }
}

#[test]
fn counts_group_thousands() {
    assert_eq!([0, 999, 1000, 1_002_003].map(count), ["0", "999", "1,000", "1,002,003"]);
}

#[test]
fn only_none_and_all_read_as_none_and_all() {
    assert_eq!(
        [0.0, 1e-6, 0.125, 0.99999, 1.0].map(percent),
        ["0.0%", "<0.1%", "12.5%", ">99.9%", "100.0%"]
    );
}
