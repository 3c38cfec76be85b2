//! What the server refuses, and that it lives on.

use serde_json::json;

use super::client::Studio;
use crate::support::{BARE, Folder, arm, bind};

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let studio = Studio::empty();
    let (page, own) = (format!("GET /{}/", studio.token), studio.own_host());
    let port = studio.host.strip_prefix("127.0.0.1:").unwrap();
    let reply = studio.request(&page, &own, b"");
    assert!(reply.code == 200 && reply.head.contains("default-src 'none'") && reply.head.contains("no-store"));
    let by_name = format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n");
    assert_eq!(studio.request(&page, &by_name, b"").code, 200);

    let strangers = [
        format!("Host: other.example:{port}\r\n"),
        format!("Host: localhost.other.example:{port}\r\n"),
        "Host: 127.0.0.1\r\n".to_owned(),
        String::new(),
        format!("{own}Host: other.example\r\n"),
        format!("{own}Origin: http://other.example\r\n"),
        format!("{own}Origin: http://127.0.0.1:1\r\n"),
        format!("{own}Origin: null\r\n"),
    ];
    for headers in strangers {
        for start in [page.clone(), format!("POST /{}/ask", studio.token)] {
            assert_eq!(studio.request(&start, &headers, b"").code, 403, "{start} with {headers}");
        }
    }
    for start in ["GET /", "POST /ask", "GET /progress", &format!("GET /{}/", &studio.token[1..])] {
        let reply = studio.request(start, &own, b"");
        assert!(reply.code == 403 && !reply.head.contains(&studio.token), "{start}");
    }
    studio.folder.write("notes.txt", "private");
    assert_eq!(studio.request(&format!("{page}notes.txt"), &own, b"").code, 404);
    assert!(studio.token.len() == 32 && studio.token != Studio::empty().token);
}

#[test]
fn the_browser_gets_an_address_that_works_once() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    // Reading a pipe waits for the opener.
    assert!(std::process::Command::new("mkfifo").arg(folder.path("opened")).status().unwrap().success());
    for opener in ["bin/xdg-open", "bin/open"] {
        folder.write(opener, "#!/bin/sh\nprintf %s \"$1\" > opened\n");
        std::fs::set_permissions(folder.path(opener), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    let studio = Studio::start(folder, "");
    let address = String::from_utf8(studio.folder.read("opened")).unwrap();
    assert!(!address.contains(&studio.token));
    let start = format!("GET {}", address.strip_prefix(&format!("http://{}", studio.host)).unwrap());
    assert!(studio.request(&start, &studio.own_host(), b"").head.contains(&format!("Location: /{}/", studio.token)));
    assert_eq!(studio.request(&start, &studio.own_host(), b"").code, 403);
}

#[test]
fn a_bad_upload_is_explained_and_changes_nothing() {
    let studio = Studio::empty();
    studio.drop_files(&[("walk.bvh", b"HIERARCHY")]).fails(&["walk.bvh", "no character"]);
    studio.drop_files(&[("hero.glb", BARE)]).ok();
    let before = studio.download("glb");
    studio.drop_files(&[("cut.glb", &BARE[..5000])]).fails(&["cut.glb"]);
    studio.drop_files(&[("empty.fbx", b"")]).fails(&["empty.fbx"]);
    studio.drop_files(&[("walk.bvh", b"HIERARCHY")]).fails(&["walk.bvh"]);
    studio.drop_files(&[("autorig.toml", b"[rig]\nstanse = 't'")]).fails(&["autorig.toml", "stance"]);
    studio.drop_files(&[("pins.toml", b"[joints]\nLeftHnad = [0, 1, 0]")]).fails(&["LeftHnad"]);
    studio.drop_files(&[("hero.zip", b"PK")]).fails(&["hero.zip", "unpack"]);
    studio.upload(json!([{"path": "huge.glb", "size": (1u64 << 30) + 1}]), b"").fails(&["huge.glb", "1 GiB"]);
    studio.upload(json!(vec![json!({"path": "a.png", "size": u64::MAX}); 2]), b"").fails(&["1 GiB"]);
    studio.upload(json!(vec![json!({"path": "a.png", "size": 0}); 2001]), b"").fails(&["2000"]);
    studio.upload(json!([{"path": "short.glb", "size": 100}]), b"glTF").fails(&["short.glb", "broke off"]);
    studio.post(b"{\"view\":").fails(&["broken"]);
    studio.post(&vec![b' '; 5 << 20]).fails(&["too long"]);
    let outside = studio.folder.path("outside.glb").display().to_string();
    for path in ["../../../outside.glb", &outside, "a/./b.glb", "a\\b.glb", "a\nb.glb", ""] {
        studio.drop_files(&[(path, BARE)]).fails(&["no plain file name"]);
    }
    assert!(studio.download("glb") == before);
    assert_eq!(studio.ask(json!("show")).summary["status"]["canUndo"], false);
    assert_eq!(studio.folder.list("."), [""; 0]);
}

#[test]
fn an_upload_reaches_no_file_on_the_disk() {
    let studio = Studio::empty();
    let (folder, obj) = (&studio.folder, super::bare_obj());
    folder.write("private.mtl", "newmtl skin\nKd 0.125 0.25 0.5\n");
    folder.write("private.glb", bind(&arm()).bytes);
    folder.write("private.toml", include_str!("../../../fixtures/formats/markers-1.toml"));
    folder.write("private.bin", [0; 36]);
    // An upload lies three folders below, in tmp/SCRATCH/NUMBER.
    let ways_to = |name: &str| [name.to_owned(), format!("../../../{name}"), folder.path(name).display().to_string()];
    let has_colour = |glb: Vec<u8>| String::from_utf8_lossy(&glb).contains("0.125,0.25,0.5");
    for path in ways_to("private.mtl") {
        let answer = studio.drop_files(&[("hero.obj", format!("mtllib {path}\nusemtl skin\n{obj}").as_bytes())]);
        assert!(answer.summary.to_string().contains("private.mtl"), "{}", answer.summary);
        assert!(!answer.summary["error"].is_null() || !has_colour(studio.download("glb")));
    }
    let given = format!("mtllib private.mtl\nusemtl skin\n{obj}");
    studio.drop_files(&[("hero.obj", given.as_bytes()), ("private.mtl", &folder.read("private.mtl"))]).ok();
    assert!(has_colour(studio.download("glb")));

    for uri in ways_to("private.bin") {
        let gltf = json!({"asset": {"version": "2.0"}, "buffers": [{"uri": uri, "byteLength": 36}]});
        studio.drop_files(&[("hero.gltf", gltf.to_string().as_bytes())]).fails(&["hero.gltf", "private.bin"]);
    }
    let keys = [
        ("[rig]\ntemplate", "private.glb"),
        ("[rig]\nmarkers", "private.toml"),
        ("[bind]\nskeleton", "private.glb"),
        ("[[override]]\npaths = '*'\nrig.template", "private.glb"),
        ("[[bind.edit]]\noperation = 'transfer'\nfrom", "private.glb"),
    ];
    for (key, name) in keys {
        for path in ways_to(name) {
            studio.drop_files(&[("autorig.toml", format!("{key} = '{path}'").as_bytes())]).fails(&["was not dropped"]);
        }
    }
    let set = json!({"kind": "set", "table": "rig", "key": "template", "value": folder.path("private.glb")});
    studio.ask(json!({"change": set})).fails(&["cannot set"]);
}

#[test]
fn saving_replaces_only_its_own_files_unasked() {
    let folder = Folder::with("hero.glb", BARE);
    folder.write("hero.autorig.toml", "# Mine\n[rig]\nfingers = 1\n");
    folder.write("hero-rigged.glb", "mine too");
    let studio = Studio::start(folder, "hero.glb --no-open");
    let save =
        |may_replace: bool| studio.ask(json!({"save": {"mayReplace": may_replace}})).ok().summary["inTheWay"].clone();
    studio.change(json!({"kind": "remove", "joint": "LeftToes", "mirrored": true}));
    studio.download("glb");
    assert_eq!(save(false), json!(["hero.autorig.toml"]));
    assert_eq!(studio.folder.list("."), ["hero-rigged.glb", "hero.autorig.toml", "hero.glb"]);
    assert!(studio.folder.read("hero.autorig.toml").starts_with(b"# Mine"));
    assert_eq!(save(true), json!([]));
    assert!(String::from_utf8(studio.folder.read("hero.autorig.toml")).unwrap().contains("fingers = 1"));

    studio.set("stance", json!("t"));
    assert_eq!(save(false), json!([]));
    studio.folder.write("hero.markers.toml", "remove = ['Jaw']");
    assert_eq!(save(false), json!(["hero.markers.toml"]));
    assert!(studio.folder.read("hero-rigged.glb") == b"mine too" && studio.folder.read("hero.glb") == BARE);
}

#[test]
fn a_strange_file_name_stays_a_name_in_the_command() {
    let (studio, name) = (Studio::empty(), "-o it's \"$(echo x > made)\" `a` <b>;é*.glb");
    studio.drop_files(&[(name, BARE)]).ok();
    let folder = studio.assert_command_gives_download("glb", &[(name, BARE)]);
    assert_eq!(folder.list(".").len(), 3);
}
