//! Output loses nothing, and appears whole or not at all.

use std::fs;

use dendrobin_table::{Column, Staged, Table};

use crate::*;

#[track_caller]
fn written(source: &Source, file: &str, name: &str, entries: Entries) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_cycle(source, &folder.path().join(file), name, entries).unwrap();
    fs::read(folder.path().join(file)).unwrap()
}

#[track_caller]
fn as_csv(input: &str, name: &str, entries: Entries) -> String {
    String::from_utf8(written(&read(input), "out.csv", name, entries)).unwrap()
}

#[test]
fn cells_pass_through_unchanged() {
    assert_eq!(
        as_csv(
            "a,b,c\n007,123456789012345678,\"x\ny\"\n 1.50 ,oops,=1\n3\n4,5,z,,\n",
            "new",
            labels(&["[1, 2)", "q"])
        ),
        "a,b,c,new\n007,123456789012345678,\"x\ny\",\"[1, 2)\"\n 1.50 \
         ,oops,=1,q\n3,,,\n4,5,z,\"[1, 2)\"\n"
    );
}

#[test]
fn the_dialect_comes_back() {
    let woe = || Entries::Numbers(vec![-0.25, f64::NAN]);
    assert_eq!(
        as_csv("sep=;\r\na;b\r\n1,5;x\r\n2;y\r\n", "w", woe()),
        "sep=;\r\na;b;w\r\n1,5;x;-0,25\r\n2;y;\r\n"
    );
    assert_eq!(as_csv("a;b\n1.5;x\n", "w", woe()), "a;b;w\n1.5;x;-0.25\n");
    assert_eq!(as_csv("a\n1,5\n", "w", woe()), "a;w\n1,5;-0,25\n");
    assert_eq!(as_csv("a\n1\n\n", "w", Entries::Integers(vec![0, -1])), "a,w\n1,0\n,-1\n");
    assert_eq!(as_csv("1,2\n3,4\n", "w", woe()), "1,2,-0.25\n3,4,\n");
    assert_eq!(as_csv("a  b\n1  2\n", "w", woe()), "a,b,w\n1,2,-0.25\n");
}

#[test]
fn the_encoding_comes_back_if_it_can() {
    let source = read(b"Co\xfbt,pi\xe8ces\n1,2\n");
    assert_eq!(
        written(&source, "out.csv", "Coût_bin", labels(&["é"])),
        b"Co\xfbt,pi\xe8ces,Co\xfbt_bin\n1,2,\xe9\n"
    );
    assert_eq!(
        written(&source, "out.csv", "w", labels(&["北"])),
        "\u{feff}Coût,pièces,w\n1,2,北\n".as_bytes()
    );
}

#[test]
fn no_composed_cell_starts_a_formula() {
    let entries = labels(&["=1+1", "@x", "-2+3", "-9", "x;=1"]);
    assert_eq!(
        as_csv("a\n1\n2\n3\n4\n5\n", "=a_bin", entries),
        "a,'=a_bin\n1,'=1+1\n2,'@x\n3,'-2+3\n4,-9\n5,\"x;=1\"\n"
    );
    let table = Table::new(vec![
        Column::new("t", Values::text([Some("=A1"), None])),
        Column::new("n", vec![-1.5, 1e300]),
    ]);
    assert_eq!(
        written(&table.unwrap().into(), "out.csv", "w", labels(&["p"])),
        b"t,n,w\n'=A1,-1.5,p\n,1e300,\n"
    );
}

#[test]
fn a_new_column_never_takes_an_old_name() {
    assert_eq!(
        as_csv("A_bin,a_bin_2\n1,2\n", "a_bin", labels(&["p"])),
        "A_bin,a_bin_2,a_bin_3\n1,2,p\n"
    );
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    let source = read_with(
        format!("x\n{}", "1\n".repeat(3_000)),
        &ReadOptions { block_bytes: Some(64), ..Default::default() },
    )
    .unwrap();
    let added = [NewColumn { name: "new".into(), entries: labels(&["p"]) }];
    let failing = |block: Block| match block.first_row {
        ..1_000 => Ok(vec![vec![0; block.rows]]),
        _ => Err(Error::NoSuchHeader { line: 0 }),
    };
    assert!(matches!(
        on_threads(4, || source.write(&path, &[], &added, &silent, failing)),
        Err(Error::NoSuchHeader { .. })
    ));
    let unknown = |block: Block| Ok(vec![vec![1; block.rows]]);
    assert!(matches!(
        source.write(&path, &[], &added, &silent, unknown),
        Err(Error::UnknownCode { code: 1, .. })
    ));

    let staged = Staged::bytes(&path, b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    drop(staged);
    assert_eq!(
        (fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()),
        (b"old".into(), 1)
    );
    Staged::bytes(&path, b"new").unwrap().commit().unwrap();
    assert_eq!(
        (fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()),
        (b"new".into(), 1)
    );

    let write =
        |name| write_cycle(&read("a\n1\n"), &folder.path().join(name), "new", labels(&["x"]));
    assert!(matches!(write("out.doc"), Err(Error::UnknownEnding { .. })));
    assert!(matches!(write("none/out.csv"), Err(Error::Write { .. })));
}

#[test]
fn the_input_can_be_replaced_only_if_nothing_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.csv");
    fs::write(&path, "a,b\n1,2\n").unwrap();
    write_cycle(&open(&path), &path, "c", labels(&["p"])).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"a,b,c\n1,2,p\n");
    fs::write(&path, "Title\n\na,b\n1,2\n").unwrap();
    let same = folder.path().join(".").join("in.csv");
    assert!(matches!(
        write_cycle(&open(&path), &same, "c", labels(&["p"])),
        Err(Error::WouldDamage { .. })
    ));
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    Staged::bytes(&link, b"new").unwrap().commit().unwrap();
    assert!(link.is_symlink());
    assert_eq!(
        (fs::read(&file).unwrap(), file.metadata().unwrap().permissions().mode() & 0o777),
        (b"new".into(), 0o600)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_closed_pipe_is_no_error() {
    use std::io::Read;
    let (mut reader, writer) = std::io::pipe().unwrap();
    let path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&writer));
    let head = std::thread::spawn(move || {
        let mut start = [0; 6];
        reader.read_exact(&mut start).map(|()| start)
    });
    write_cycle(
        &read(format!("x\n{}", "1\n".repeat(400_000))),
        Path::new(&path),
        "new",
        labels(&["p"]),
    )
    .unwrap();
    assert_eq!(&head.join().unwrap().unwrap(), b"x,new\n");
}
