//! Running `amalgam`, or the build of it that `AMALGAM_BINARY` names, and the files to run it on.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

/// Far longer than anything should take, so that a hang fails its test.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Waits until `attempt` gives something.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A process that has ended.
#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    /// Asserts the exit code, and that standard output or standard error has `text`.
    #[track_caller]
    pub fn expect(&self, code: i32, text: &str) -> &Self {
        assert!(
            self.code == Some(code) && (self.stdout.contains(text) || self.stderr.contains(text)),
            "{self:#?}"
        );
        self
    }

    /// The one JSON object that it printed.
    #[track_caller]
    pub fn json(&self) -> Value {
        self.stdout.parse().unwrap_or_else(|_| panic!("{self:#?}"))
    }

    /// The JSON objects of a command that has succeeded.
    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        self.expect(0, "").stdout.lines().map(|line| line.parse().unwrap()).collect()
    }
}

/// A running process, killed if the test ends first.
pub struct Running {
    child: Child,
    stdout: Receiver<String>,
    stderr: NamedTempFile,
    /// Where it listens, if it does.
    pub address: String,
}

impl Running {
    pub fn line(&mut self) -> String {
        self.stdout.recv_timeout(PATIENCE).unwrap_or_default()
    }

    /// A daemon's next verdict.
    pub fn verdict(&mut self) -> Value {
        self.line().parse().unwrap()
    }

    pub fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn terminate(&self) {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.stderr).unwrap()
    }

    /// What a daemon that has `--metrics` serves there, as a function that scrapes it.
    pub fn metrics(&mut self) -> impl Fn() -> String + use<> {
        let address = self.line().trim().strip_prefix("metrics on ").unwrap().to_owned();
        move || {
            let mut socket = std::net::TcpStream::connect(&address).unwrap();
            socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
            std::io::read_to_string(socket).unwrap()
        }
    }

    #[track_caller]
    pub fn wait(mut self) -> Ended {
        drop(self.child.stdin.take());
        let stdout = std::iter::repeat_with(|| self.line()).take_while(|line| !line.is_empty()).collect();
        let (code, stderr) = (eventually(|| self.child.try_wait().unwrap()).code(), self.log());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Ended { code, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The value of a metric, with its labels, in a scrape.
#[track_caller]
pub fn metric(scrape: &str, name: &str) -> u64 {
    let value = scrape.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok());
    value.unwrap_or_else(|| panic!("no {name} in {scrape}"))
}

/// A scratch folder in which commands run. A command is one string, split at spaces.
pub struct Folder {
    folder: TempDir,
    cap: Option<u32>,
}

/// `$0` gibibytes of memory, and as many minutes of computing.
const CAPS: &str = r#"ulimit -d $(($0 << 20)) && ulimit -t $(($0 * 60)) && exec "$@""#;

/// The arguments for the statement of [`Folder::with_and`], with its true witness.
pub const AND: &str = "and.txt --public and.public.json --witness and.witness.json";

/// The same for [`Folder::with_sha256`] and [`Folder::with_r1cs`].
pub const SHA256: &str = "sha256.txt --public sha256.public.json --witness sha256.witness.json";
pub const R1CS: &str = "s.r1cs --witness s.wtns";

impl Folder {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), cap: None }
    }

    /// Has each command run under caps on its memory and its time.
    pub fn capped(self) -> Self {
        self.capped_at(1)
    }

    /// The caps are this many GiB, and as many minutes.
    pub fn capped_at(self, cap: u32) -> Self {
        Self { cap: Some(cap), ..self }
    }

    /// With the statement "I know `x` such that `x AND 0x3` is `0x1`", on two bits. The same
    /// files with `other` in their name have another output, and the witness for that.
    pub fn with_and() -> Self {
        let folder = Self::new();
        folder.write("and.txt", "2 6\n2 2 2\n1 2\n\n2 1 0 2 4 AND\n2 1 1 3 5 AND\n");
        for (name, value) in [("and", 1), ("other/and", 2)] {
            folder.write(
                &format!("{name}.public.json"),
                format!(r#"{{"inputs": {{"1": "0x3"}}, "outputs": {{"0": "0x{value}"}}}}"#),
            );
            folder.write(&format!("{name}.witness.json"), format!(r#"{{"inputs": {{"0": "0x{value}"}}}}"#));
        }
        folder
    }

    /// Adds a circom statement of this many constraints as `s`.
    pub fn with_r1cs(self, constraints: usize) -> Self {
        for file in amalgam_common::statement::ExampleFile::squarings_r1cs(constraints).unwrap() {
            self.write(&format!("s.{}", file.extension), file.bytes);
        }
        self
    }

    /// Adds the example `sha256`, whose proof takes about 100 kB.
    pub fn with_sha256(self) -> Self {
        self.run("example sha256 .").expect(0, "Wrote");
        self
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    /// Leading `NAME=VALUE` words go to the environment, as in a shell. A `␣` is a space within a word.
    pub fn start(&self, words: &str) -> Running {
        let binary = std::env::var_os("AMALGAM_BINARY").unwrap_or(env!("CARGO_BIN_EXE_amalgam").into());
        let mut command = Command::new(if self.cap.is_some() { "sh".as_ref() } else { &*binary });
        if let Some(cap) = self.cap {
            command.args(["-c", CAPS, &cap.to_string()]).arg(&binary);
        }
        let mut words = words.split_whitespace().peekable();
        while let Some((name, value)) =
            words.next_if(|word| word.contains('=')).and_then(|word| word.split_once('='))
        {
            command.env(name, value);
        }
        command.args(words.map(|word| word.replace('␣', " "))).current_dir(self.path());
        let stderr = NamedTempFile::new().unwrap();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.reopen().unwrap());
        let (mut child, (lines, stdout)) = (command.spawn().unwrap(), channel());
        let pipe = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || pipe.lines().try_for_each(|line| lines.send(line.unwrap() + "\n")));
        Running { child, stdout, stderr, address: String::new() }
    }

    #[track_caller]
    pub fn run(&self, words: &str) -> Ended {
        self.start(words).wait()
    }

    pub fn run_with_input(&self, words: &str, input: &[u8]) -> Ended {
        let mut running = self.start(words);
        running.child.stdin.as_mut().unwrap().write_all(input).unwrap();
        running.wait()
    }

    /// For an input that is too long to hold. The command may stop reading it.
    pub fn run_with_stream(&self, words: &str, mut parts: impl Iterator<Item = String>) -> Ended {
        let mut running = self.start(words);
        let mut stdin = running.child.stdin.take().unwrap();
        let _ = parts.try_for_each(move |part| stdin.write_all(part.as_bytes()));
        running.wait()
    }

    /// Starts a command that listens, by default on a free port, and prints any verdicts as JSON, and waits until it is ready.
    #[track_caller]
    pub fn listen(&self, words: &str) -> Running {
        let json = if words.split_whitespace().any(|word| word == "prover") { "" } else { "--json" };
        let port = if words.contains("--listen") { "" } else { "--listen 127.0.0.1:0" };
        let mut running = self.start(&format!("{words} {port} {json}"));
        match running.line().trim().strip_prefix("listening on ") {
            Some(address) => running.address = address.into(),
            None => panic!("{:#?}", running.wait()),
        }
        running
    }
}
