// The page's data, and helpers. All the scripts share one scope.
"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Profile} */
const profile = JSON.parse(byId("profile").textContent || "");
/** @type {Settings} */
const settings = JSON.parse(byId("settings").textContent || "");

/**
 * Strings become text nodes, so no name or source line is ever markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {SourceRange | null} range */
function describeRange(range) {
  if (!range) {
    return "";
  }
  const end = range.last_line > range.first_line ? `-${range.last_line}` : "";
  return `${baseName(range.file)}:${range.first_line}${end}`;
}

/** @param {Loop} loop */
function placeOf(loop) {
  return describeRange(loop.source) || `${baseName(loop.module)}+${loop.address}`;
}

/** @param {Loop} loop */
function nestOf(loop) {
  return profile.nests.find((nest) => nest.id === loop.nest);
}

const outcomes = new Map(
  profile.loops.map((loop, index) => [loop, settings.outcomes[index]]));

/** @param {Run} run */
function describeRun(run) {
  const ending = run.signal === null
    ? `Exit status ${run.exit_status}` : `Ended by signal ${run.signal}`;
  return [
    ending,
    `${run.wall_seconds.toFixed(2)} s wall`,
    `${run.cpu_seconds.toFixed(2)} s CPU`,
    `${run.threads} ${run.threads === 1 ? "thread" : "threads"}`,
    `${run.processes} ${run.processes === 1 ? "process" : "processes"}`,
    `${run.samples} samples from ${run.sampler}`,
    `static columns for ${run.cpu}, with ${run.vector_bits}-bit vectors`,
  ].join(" · ");
}
