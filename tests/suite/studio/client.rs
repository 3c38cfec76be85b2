//! Starts a studio, and talks to it as its page does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Folder;

pub struct Studio {
    pub folder: Folder,
    process: Child,
    /// Such as `127.0.0.1:4000`.
    pub host: String,
    pub token: String,
}

pub struct Reply {
    pub code: u16,
    pub head: String,
    pub body: Vec<u8>,
}

pub struct Answer {
    pub summary: Value,
    pub content: Vec<u8>,
}

impl Answer {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.summary["error"].is_null(), "{}", self.summary["error"]);
        self
    }

    #[track_caller]
    pub fn fails(self, words: &[&str]) -> Self {
        let error = self.summary["error"].to_string();
        assert!(words.iter().all(|word| error.contains(word)) && !error.contains("autorig-studio-"), "{error}");
        self
    }

    pub fn project(&self) -> &Value {
        &self.summary["status"]["project"]
    }
}

impl Studio {
    /// Its temporary files go to the folder's `tmp`.
    pub fn start(folder: Folder, arguments: &str) -> Self {
        std::fs::create_dir_all(folder.path("tmp")).unwrap();
        let mut command = folder.command(&format!("studio {arguments}"));
        command.env("TMPDIR", folder.path("tmp")).env("PATH", folder.path("bin"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address: Vec<&str> = line.split('/').collect();
        Self { folder, process, host: address[2].to_owned(), token: address[3].to_owned() }
    }

    pub fn empty() -> Self {
        Self::start(Folder::new(), "--no-open")
    }

    /// `start` is the method and the path. Each header ends in CR LF.
    pub fn request(&self, start: &str, headers: &str, body: &[u8]) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n", body.len())
            .unwrap();
        stream.write_all(body).unwrap();
        let (mut stream, mut head) = (BufReader::new(stream), String::new());
        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).unwrap() > 0 {}
        let mut body = Vec::new();
        stream.read_to_end(&mut body).unwrap();
        Reply { code: head[9..12].parse().unwrap(), head, body }
    }

    pub fn own_host(&self) -> String {
        format!("Host: {}\r\n", self.host)
    }

    pub fn post(&self, body: &[u8]) -> Answer {
        let reply = self.request(&format!("POST /{}/ask", self.token), &self.own_host(), body);
        let end = reply.body.iter().position(|&byte| byte == b'\n').unwrap();
        Answer { summary: serde_json::from_slice(&reply.body[..end]).unwrap(), content: reply.body[end + 1..].to_vec() }
    }

    pub fn ask(&self, action: Value) -> Answer {
        self.post(format!("{}\n", json!({"view": "result", "action": action})).as_bytes())
    }

    #[track_caller]
    pub fn change(&self, change: Value) -> Answer {
        self.ask(json!({"change": change})).ok()
    }

    #[track_caller]
    pub fn set(&self, key: &str, value: Value) -> Answer {
        self.change(json!({"kind": "set", "table": "rig", "key": key, "value": value}))
    }

    /// Sets the joint's weight to 0.8 around the point, on both sides.
    pub fn paint(&self, joint: &str, point: [f64; 3]) -> Answer {
        self.ask(json!({"paint": {
            "brush": "set", "joint": joint, "value": 0.8, "points": [point], "radius": 0.08,
            "mirrored": true, "locks": [], "meshes": [], "isFinished": true,
        }}))
    }

    pub fn upload(&self, list: Value, contents: &[u8]) -> Answer {
        let request = json!({"view": "result", "action": {"drop": {"asMotion": false}}});
        self.post(&[format!("{request}\n{list}\n").as_bytes(), contents].concat())
    }

    pub fn drop_files(&self, files: &[(&str, &[u8])]) -> Answer {
        let list = files.iter().map(|(path, content)| json!({"path": path, "size": content.len()})).collect();
        self.upload(list, &files.iter().flat_map(|(_, content)| content.to_vec()).collect::<Vec<u8>>())
    }

    #[track_caller]
    pub fn download(&self, format: &str) -> Vec<u8> {
        self.ask(json!({"download": format})).ok().content
    }

    /// Runs the shown command in a shell, in a new folder with these files and the saved ones, which it returns.
    #[track_caller]
    pub fn assert_command_gives_download(&self, format: &str, given: &[(&str, &[u8])]) -> Folder {
        let (answer, folder) = (self.ask(json!({"download": format})).ok(), Folder::new());
        given.iter().for_each(|(name, content)| folder.write(name, content));
        for file in answer.project()["files"].as_array().unwrap() {
            folder.write(file["name"].as_str().unwrap(), file["text"].as_str().unwrap());
        }
        let downloads = answer.project()["downloads"].as_array().unwrap();
        let shown = downloads.iter().find(|own| own["format"] == format).unwrap();
        let programs = std::path::Path::new(env!("CARGO_BIN_EXE_autorig")).parent().unwrap();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", shown["command"].as_str().unwrap()]).current_dir(folder.path("")).env("PATH", programs);
        let run = Folder::finish(shell, &[]);
        assert_eq!(run.code, 0, "{shown}: {}", run.stderr);
        assert!(folder.read(shown["name"].as_str().unwrap()) == answer.content, "{shown} gives other bytes");
        folder
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
