// Starts tiny-context-lsp, and joins it to the text of documents and to the search picker.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { SCHEME, Documents, uriConverters } = require("./documents");
const { documentLanguages: DOCUMENT_LANGUAGES, codeLanguages: CODE_LANGUAGES } = require("./formats.json");
const { pickSearchHit } = require("./search");

/** Resolves to the running client, or to the Error that says why there is none. */
let started;

function activate(context) {
  const output = vscode.window.createOutputChannel("tiny-context", { log: true });
  const documents = new Documents(runningClient);
  const launch = () =>
    start(output, documents).catch((error) => {
      offerSettings(error.message);
      return error;
    });
  started = launch();
  context.subscriptions.push(
    output,
    documents,
    vscode.commands.registerCommand("tinyContext.search", async () => pickSearchHit(await runningClient())),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("tinyContext")) {
        started = deactivate().then(launch);
      }
    }),
  );
}

async function deactivate() {
  const client = await started;
  if (!(client instanceof Error)) {
    await client.dispose().catch(() => {}); // It has crashed, and is gone either way.
  }
}

async function runningClient() {
  const client = await started;
  if (client instanceof Error) {
    throw client;
  }
  return client;
}

async function start(outputChannel, documents) {
  const { serverPath, schemas, sourceCode } = vscode.workspace.getConfiguration("tinyContext");
  const command = findProgram(serverPath);
  if (!command) {
    throw new Error(
      `${serverPath} was not found. To install it, run "python3 scripts/with_uv.py tool install ." in a clone of ` +
        "tiny-context and reload the window; or set tinyContext.serverPath.",
    );
  }
  const languages = [...DOCUMENT_LANGUAGES, ...(sourceCode ? CODE_LANGUAGES : [])];
  const client = new LanguageClient(
    "tiny-context",
    "tiny-context",
    { command },
    {
      documentSelector: [{ scheme: SCHEME }, ...languages.map((language) => ({ scheme: "file", language }))],
      initializationOptions: { schemas, sourceCode },
      uriConverters,
      outputChannel,
      // The client adds a provider of its own for the scheme that the server names.
      middleware: { provideTextDocumentContent: (uri, token) => documents.provideTextDocumentContent(uri, token) },
    },
  );
  // As a feature, since the client installs a handler of its own at every start, and features come after that.
  client.registerFeature({
    initialize: () => client.onRequest("workspace/textDocumentContent/refresh", ({ uri }) => documents.refresh(uri)),
    getState: () => ({ kind: "static" }),
    fillClientCapabilities() {},
    clear() {},
  });
  await client.start();
  return client;
}

function findProgram(name) {
  // A window opened from the desktop may lack the folder that uv and pipx install into.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(os.homedir(), ".local", "bin")];
  const given = name.replace(/^~(?=[/\\])/, os.homedir());
  // Relative folders are left out, so that a workspace can't supply the program.
  return (path.isAbsolute(given) ? [given] : folders.filter(path.isAbsolute).map((folder) => path.join(folder, given)))
    .flatMap((file) => (process.platform === "win32" ? [`${file}.exe`, file] : [file]))
    .find((file) => fs.existsSync(file));
}

async function offerSettings(message) {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "tinyContext.serverPath");
  }
}

module.exports = { activate, deactivate };
