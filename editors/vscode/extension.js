// Starts `houserules lsp` for rule files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  const command = vscode.workspace.getConfiguration("houserules").get("path", "houserules");
  const options = {
    documentSelector: [{ language: "houserules" }],
    // A base game may change on the disk while only its variant is open.
    synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/*.rules") },
  };
  client = new LanguageClient("houserules", { command, args: ["lsp"] }, options);
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
