for (const player of document.querySelectorAll(".player")) {
  const [states, moves] = [player.dataset.states, player.dataset.moves].map((list) => JSON.parse(list));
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
  const show = () => {
    const step = Number(slider.value);
    if (columns) {
      states[step].split(" ").forEach((name, cell) => name !== "0" && place(name, cell));
    } else {
      board.textContent = states[step];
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
    }, columns ? 220 : 900);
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
