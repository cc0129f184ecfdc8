// A prebuilt JupyterLab extension that colours %%avr and %%msp430 cells as assembly.
// JupyterLab loads a "container": `init` receives the modules that it shares, and `get` gives ours.
(() => {
  const MAGIC = /^\s*%%(avr|msp430)\b/;
  const C_FUNCTION = /^\s*(static|void|u?int\w*|unsigned)\b.*\(/m;
  const ASSEMBLY = "text/x-avrkit-assembly";

  // The first rule that matches gives the style. A mnemonic is the first word after any label.
  const RULES = [
    [/^%%.*/, "meta"],
    [/^(;|\/\/).*/, "comment"],
    [/^"(\\.|[^"])*"?/, "string"],
    [/^[\w.$]+:/, "variableName.definition"],
    [/^[.#][a-z]\w*/i, "meta", "first"],
    [/^[a-z_][\w.]*/i, "keyword", "first"],
    [/^(r\d\d?|[xyz][lh]?|sp|sr|pc)\b/i, "propertyName"],
    [/^[#$]?\d\w*/, "number"],
    [/^(\w+|.)/, null],
  ];

  const tokenizer = {
    startState: () => ({ isFirst: true, inComment: false }),
    languageData: { commentTokens: { line: ";" } },
    token(stream, state) {
      if (stream.sol()) state.isFirst = true;
      if (stream.eatSpace()) return null;
      if (state.inComment || stream.match("/*")) {
        state.inComment = !stream.match(/^.*?\*\//);
        if (state.inComment) stream.skipToEnd();
        return "comment";
      }
      const [, style] = RULES.find(([rule, , first]) => (state.isFirst || !first) && stream.match(rule));
      state.isFirst &&= style === "variableName.definition";
      return style;
    },
  };

  function follow(notebook, cell) {
    const colour = () => {
      const text = cell.sharedModel.getSource();
      const ours = C_FUNCTION.test(text) ? "text/x-csrc" : ASSEMBLY;
      cell.mimeType = MAGIC.test(text) ? ours : notebook.codeMimetype;
    };
    cell.contentChanged.connect(colour);
    cell.mimeTypeChanged.connect(colour); // Starting a kernel makes every cell Python again.
    colour();
  }

  async function plugin(shared) {
    const load = async (name) => (await Object.values(shared[name])[0].get())();
    const { INotebookTracker } = await load("@jupyterlab/notebook");
    const { IEditorLanguageRegistry } = await load("@jupyterlab/codemirror");
    const { LanguageSupport, StreamLanguage } = await load("@codemirror/language");
    return {
      id: "avrkit-assembly:plugin",
      autoStart: true,
      requires: [INotebookTracker, IEditorLanguageRegistry],
      activate(app, notebooks, languages) {
        const support = new LanguageSupport(StreamLanguage.define(tokenizer));
        const extensions = ["S", "asm", "inc"];
        languages.addLanguage({ name: "Assembly", alias: ["asm"], mime: ASSEMBLY, extensions, support });
        notebooks.widgetAdded.connect((_, { content, model }) => {
          const followAll = (cells) => [...cells].forEach((cell) => cell.type === "code" && follow(content, cell));
          followAll(model.cells);
          model.cells.changed.connect((_, { newValues }) => followAll(newValues));
        });
      },
    };
  }

  let shared;
  (window._JUPYTERLAB ??= {})["avrkit-assembly"] = {
    init: (modules) => void (shared = modules),
    get: () => plugin(shared).then((made) => () => ({ __esModule: true, default: made })),
  };
})();
