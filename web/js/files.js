// Files in and out of the page, and the page's own files kept for use offline.
import { callLater } from "./later-loader.js";

/**
 * Hands over the text of any file that is dropped on the page or chosen in it, or nothing if it cannot be read.
 * A lesson's file opens as an exercise instead.
 * @param {number} maxBytes the engine's limit: a file is read only so far past it that the engine can refuse it
 * @param {(text: string | undefined) => void} onText
 */
export function watchFiles(maxBytes, onText) {
  /** @param {File} file */
  function read(file) {
    const reader = new FileReader();
    reader.onloadend = () => {
      const text = typeof reader.result === "string" ? reader.result : undefined;
      if (text !== undefined && /\.toml$/i.test(file.name)) callLater("openExercise", text);
      else onText(text);
    };
    reader.readAsText(file.slice(0, maxBytes + 4));
  }
  /** @param {DragEvent} event */
  function drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // The browser would leave the page, and the editor would insert the file where it fell.
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop" && event.dataTransfer.files[0]) read(event.dataTransfer.files[0]);
  }
  addEventListener("dragover", drag, true);
  addEventListener("drop", drag, true);
  addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.files?.[0])) return;
    read(target.files[0]);
    target.value = "";
    /** @type {HTMLElement | null} */ (target.closest(":popover-open"))?.hidePopover();
  });
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}

/** Over plain HTTP, or in a sandboxed frame, there are no service workers, and the page works without. */
export async function keepForOffline() {
  try {
    await navigator.serviceWorker.register("./offline.js");
  } catch (error) {
    console.info("whyasm will not work offline here:", error);
  }
}
