//! Two players from outside: Gerry Tesauro's pubeval, and GNU Backgammon.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use heurlab::problem::backgammon::{BAR, Backgammon, OFF, Play, Position};
use heurlab::problem::game::{find_move, legal_moves};
use heurlab::random::Stream;
use heurlab::search::game::Player;
use heurlab::{Error, Result};

/// The weights for a race, and for contact.
#[derive(Clone)]
pub struct Pubeval([Vec<f64>; 2]);

impl Pubeval {
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).expect("pubeval's weights");
        let column =
            |place| text.lines().skip(1).map(|row| row.split('\t').nth(place).unwrap().parse().unwrap()).collect();
        Self([column(1), column(2)])
    }

    fn score(&self, after: &Position, has_contact: bool) -> f64 {
        let ([own, foe], weights) = (after.checkers(), &self.0[usize::from(has_contact)]);
        let point = |(point, weights): (usize, &[f64])| match own[point] {
            0 if foe[BAR - point] == 1 => weights[0],
            0 => 0.0,
            1 => weights[1],
            2 => weights[2],
            3 => weights[2] + weights[3],
            many => weights[2] + weights[4] * f64::from(many - 3) / 2.0,
        };
        let points: f64 = (1..BAR).rev().zip(weights.chunks(5)).map(point).sum();
        if own[OFF] == 15 {
            f64::MAX
        } else {
            points + weights[120] * f64::from(foe[BAR]) / 2.0 + weights[121] * f64::from(own[OFF]) / 15.0
        }
    }
}

impl Player<Backgammon> for Pubeval {
    fn reply(&mut self, game: &Backgammon, state: &Position, roll: usize, _: &mut Stream) -> Result<(Play, Position)> {
        let scored = legal_moves(game, state, roll)
            .into_iter()
            .map(|choice| (self.score(&choice.1, state.contact() > 0), choice));
        Ok(scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a pass is a move").1)
    }
}

/// GNU Backgammon with no lookahead, as a process of our own that listens on the loopback address.
pub struct Gnubg {
    process: Child,
    link: BufReader<TcpStream>,
}

fn gnubg(commands: &str) -> std::io::Result<(Command, tempfile::NamedTempFile)> {
    let mut script = tempfile::NamedTempFile::new()?;
    script.write_all(commands.as_bytes())?;
    let mut command = Command::new(std::env::var_os("GNUBG").unwrap_or_else(|| "gnubg".into()));
    command.args(["-t", "-q", "-r", "-c"]).arg(script.path()).stdin(Stdio::null());
    Ok((command, script))
}

impl Gnubg {
    pub fn start() -> std::io::Result<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let settings = [
            "jacoby off",
            "cube use off",
            "evaluation chequerplay evaluation plies 0",
            "evaluation chequerplay evaluation cubeful off",
        ];
        let (mut command, _script) =
            gnubg(&format!("{}external {address}\n", settings.map(|setting| format!("set {setting}\n")).concat()))?;
        let mut process = command.stdout(Stdio::null()).spawn()?;
        let attempt = |_| {
            std::thread::sleep(Duration::from_millis(100));
            TcpStream::connect(address).ok()
        };
        let Some(link) = (0..200).find_map(attempt) else {
            process.kill()?;
            process.wait()?;
            return Err(std::io::Error::other("it does not answer"));
        };
        link.set_nodelay(true)?;
        Ok(Self { process, link: BufReader::new(link) })
    }

    /// The evaluations a second that its `calibrate` shows, on one thread.
    pub fn speed() -> Option<f64> {
        let (mut command, _script) = gnubg("set threads 1\ncalibrate 200\n").ok()?;
        let report = String::from_utf8(command.output().ok()?.stdout).ok()?;
        report.rsplit_once("result:")?.1.split_whitespace().next()?.parse().ok()
    }
}

impl Drop for Gnubg {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Player<Backgammon> for Gnubg {
    fn reply(&mut self, game: &Backgammon, state: &Position, roll: usize, _: &mut Stream) -> Result<(Play, Position)> {
        if let [forced] = legal_moves(game, state, roll)[..] {
            return Ok(forced);
        }
        let ([other, mover], [high, low]) = (state.checkers(), Backgammon::dice(roll));
        let count = |place: usize| {
            (i32::from(mover[place]) * i32::from(place != OFF)
                - i32::from(other[BAR - place]) * i32::from(place != BAR))
            .to_string()
        };
        let board = (0..=BAR).map(count).collect::<Vec<_>>().join(":");
        let (request, mut answer) = (
            format!("board:me:opp:0:0:0:{board}:1:{high}:{low}:0:0:1:1:1:0:1:-1:0:25:0:0:0:0:0:0:0:0\n"),
            String::new(),
        );
        let asked = self.link.get_mut().write_all(request.as_bytes()).and_then(|()| self.link.read_line(&mut answer));
        asked.map_err(|cause| Error::Failed(cause.to_string()))?;
        find_move(game, state, roll, answer.trim_matches(['\0', '\n'])).map_err(Error::Failed)
    }
}
