for (const player of document.querySelectorAll(".player")) {
  const [states, moves, route] = [player.dataset.states, player.dataset.moves, player.dataset.route].map((list) => JSON.parse(list));
  const [board, button, slider, caption] = [".board", "button", "input", "output"].map((part) => player.querySelector(part));
  const columns = Number(player.dataset.columns);
  const tiles = new Map();
  let timer = null;

  const place = (name, cell) => {
    if (!tiles.has(name)) {
      tiles.set(name, board.appendChild(Object.assign(document.createElement("span"), { textContent: name })));
    }
    tiles.get(name).style.translate = `${(cell % columns) * 2.5}em ${Math.floor(cell / columns) * 2.5}em`;
  };
  const map = player.dataset.map && JSON.parse(player.dataset.map);
  const canvas = document.createElement("canvas");
  const trace = (step) => {
    const pen = canvas.getContext("2d");
    const width = map[0].reduce((sum, run) => sum + run);
    const zoom = Math.max(1, Math.floor(720 / Math.max(width, map.length)));
    [canvas.width, canvas.height] = [width * zoom, map.length * zoom];
    pen.scale(zoom, zoom);
    pen.fillStyle = "#888";
    map.forEach((runs, y) => runs.reduce((x, run, place) => (place % 2 && pen.fillRect(x, y, run, 1), x + run), 0));
    const points = states.map((state) => state.split(" ").map((number) => Number(number) + 0.5));
    for (const [colour, path, thickness] of [["#56b4e9", points, 4], ["#0072b2", points.slice(0, step + 1), 4], ["#e69f00", route, 4], ["#d55e00", [points[step], points[step].map((at) => at + 0.01)], 14]]) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: (thickness * Math.max(width, map.length)) / 720, lineCap: "round", lineJoin: "round" });
      pen.beginPath();
      path.forEach((point) => pen.lineTo(...point));
      pen.stroke();
    }
    board.replaceChildren(canvas);
  };
  const show = () => {
    const step = Number(slider.value);
    if (columns) {
      states[step].split(" ").forEach((name, cell) => name !== "0" && place(name, cell));
    } else if (map) {
      trace(step);
    } else {
      const isLevel = /^[-#@+$*.|]+$/.test(states[step]) && states[step].includes("|");
      board.textContent = isLevel ? states[step].replaceAll("|", "\n").replaceAll("-", " ") : states[step];
      board.classList.toggle("level", isLevel);
    }
    caption.textContent = step ? `Move ${step} of ${moves.length}: ${moves[step - 1]}` : `The start; ${moves.length} moves follow`;
  };
  const stop = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const play = () => {
    if (slider.value === slider.max) slider.value = 0;
    button.textContent = "Pause";
    timer = setInterval(() => {
      slider.stepUp();
      show();
      if (slider.value === slider.max) stop();
    }, map ? 15 : columns || board.classList.contains("level") ? 220 : 900);
  };

  if (columns) {
    board.textContent = "";
    board.classList.add("tiles");
    board.style.width = `${columns * 2.5}em`;
    board.style.height = `${(states[0].split(" ").length / columns) * 2.5}em`;
  }
  button.onclick = () => (timer ? stop() : play());
  slider.oninput = () => (stop(), show());
  show();
}
