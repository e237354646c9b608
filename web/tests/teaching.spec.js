// The course's order and progress, and a lecturer's exercise from its file to its marks.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { DIST, fragment, test, textOf } from "./playground.js";

/** `cargo xtask test` has built it. */
const WHYASM = join(DIST, "../target/debug/whyasm");
const SLOW = "define i32 @nine(i32 %x) {\n  %a = mul i32 %x, 1000\n  %b = mul i32 %x, -991\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n";
const times = (factor) => `define i32 @nine(i32 %x) {\n  %y = mul i32 %x, ${factor}\n  ret i32 %y\n}\n`;

test("an exercise is set, answered wrongly and rightly, and both answers are graded", async ({ ui, page, openElsewhere }) => {
  await ui.open();
  await ui.paste(SLOW);
  await (await ui.panel("Learn")).getByRole("button", { name: "Set an exercise" }).click();
  const dialog = page.getByRole("dialog", { name: "Set an exercise" });
  const [editor, copy] = [dialog.getByRole("textbox"), dialog.getByRole("button", { name: "Copy the students' link" })];
  await expect(dialog.getByRole("status")).toContainText("met before a student has done anything");
  await expect(copy).toBeDisabled();
  const file = (await textOf(editor)).replace("An exercise", "Times <b>nine</b>").replace(/Say here.*"/, 'Do it in one `lea`."').replace("# uses", "uses");
  await ui.paste(file.replace("# most_cycles = 4", "most_cycle = 2"), editor);
  await expect(dialog.getByRole("status")).toContainText(/line 10.*unknown field `most_cycle`/s);
  await ui.paste(file.replace("# most_cycles = 4", "most_cycles = 2"), editor);
  await copy.click();
  await expect(dialog).toContainText("Link copied.");
  const set = await page.evaluate(() => navigator.clipboard.readText());
  const [saved] = await Promise.all([page.waitForEvent("download"), dialog.getByRole("button", { name: "Download" }).click()]);
  await saved.saveAs(test.info().outputPath("nine.toml"));

  const student = await openElsewhere(set);
  await expect(student.lesson).toContainText(/Times <b>nine<\/b>.*Your turn. Do it in one lea.Back/);
  const handIn = async (name, source, verdict) => {
    await student.paste(source);
    await expect(student.lesson).toContainText(verdict);
    await student.lesson.getByRole("button", { name: "Copy my answer" }).click();
    writeFileSync(test.info().outputPath(name), student.page.url());
  };
  await handIn("wrong.txt", times(5), /Not yet @nine no longer does what it did.*%x = /);
  await handIn("right.txt", times(9), "You did it");
  await student.open(ui.address);
  await expect(student.lesson).toContainText("You did it");

  for (const exercise of ["nine.toml", set]) {
    const { stdout, status } = spawnSync(WHYASM, ["grade", exercise, "wrong.txt", "right.txt"], { cwd: test.info().outputDir, encoding: "utf8" });
    expect(stdout).toMatch(/^Answer +Grade +Reason\nwrong.txt +failed +`@nine` no longer does what it did.*\nright.txt +passed\n\n1 of 2 passed.\n$/);
    expect(status).toBe(1);
  }

  await page.reload();
  await (await ui.panel("Learn")).getByRole("button", { name: "Set an exercise" }).click();
  await expect(editor).toContainText("most_cycles = 2");
});

test("a lesson's file is opened, and its steps lead to a task in assembly", async ({ ui, page }) => {
  await ui.open();
  const file = `title = "Two steps"\nsetup = { example = "divide.c" }\n[[steps]]\ntext = "Look."\n[[steps]]\ntext = "Write."\nsetup.source = '''\n${SLOW}'''\n[goal]\nchanges = "assembly"\nmost_instructions = 2`;
  await page.locator("input[type=file]").setInputFiles({ name: "two.toml", mimeType: "text/plain", buffer: Buffer.from(`\ufeff${file.replaceAll("\n", "\r\n")}`) });
  const link = page.getByRole("link", { name: "Try it as a student" });
  await page.goto(new URL(await link.getAttribute("href"), ui.address).href);
  await page.keyboard.press("Escape");
  await expect(ui.program).toContainText("n / 10");
  await ui.lesson.getByRole("button", { name: "Next" }).click();
  await ui.paste("nine:\n  leal (%rdi,%rdi,2), %eax\n  leal (%rax,%rax,2), %eax\n  retq", ui.otherAssembly);
  await expect(ui.lesson).toContainText("the code has 3 instructions, and may have 2");
  await ui.paste("nine:\n  leal (%rdi,%rdi,8), %eax\n  retq", ui.otherAssembly);
  await expect(ui.lesson).toContainText("You did it");
  await ui.lesson.getByRole("button", { name: "Back" }).click();
  await ui.lesson.getByRole("button", { name: "Next" }).click();
  await expect(ui.lesson).toContainText("You did it");

  await page.goto(ui.address + fragment({ request: { source: SLOW }, scene: { lesson: ["x", 0], exercise: "{" } }));
  await expect(ui.alert).toContainText("this exercise cannot be read");
  await expect(ui.assembly).toContainText("nine:");
});

test("the course shows its weeks, and remembers which tasks are done", async ({ ui, page }) => {
  await ui.open();
  const course = await ui.panel("Learn");
  await expect(course.getByRole("heading")).toContainText(["Week 1: selection 0 of 8 done", "Week 2: scheduling", "Week 3: registers", "Further"]);
  await course.locator(".next").getByRole("button", { name: "Reading IR" }).click();
  await expect(ui.lesson).toContainText("Week 1: selection, lesson 1 of 8");
  for (let step = 1; step < 5; step++) await ui.lesson.getByRole("button", { name: "Next", exact: true }).click();
  await ui.settled();
  await ui.paste((await textOf(ui.editor)).replace("[ 1,", "[ 3,").replace("%n, 1,", "%n, 3,"));
  await expect(ui.lesson).toContainText("You did it");
  await page.reload();
  await ui.panel("Learn");
  await expect(course.getByRole("heading").first()).toContainText("1 of 8 done");
  await expect(course.locator(".next")).toContainText("A pair, twice");
});

test("with fewer registers a short function spills, and the picture shows which values interfere", async ({ ui, page }) => {
  await ui.open();
  await (await ui.panel("Learn")).getByRole("button", { name: "Which values interfere" }).click();
  await ui.settled();
  await expect(ui.assembly).not.toContainText("(%rsp)");
  await (await ui.panel("Options")).getByRole("combobox", { name: "Registers" }).selectOption("4");
  await page.keyboard.press("Escape");
  await expect(ui.assembly).toContainText("(%rsp)");
  await expect(ui.why.getByRole("img", { name: /These are alive at once:.* %sum and %gap\./ })).toContainText("spilled");
  await ui.settings.getByRole("button", { name: "Reset: --registers 4" }).click();
  await expect(ui.assembly).not.toContainText("(%rsp)");
});

test("on a phone, each step stays in sight and scrolls to what it speaks of", async ({ ui, page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await ui.open();
  await (await ui.panel("Learn")).getByRole("button", { name: "Which values interfere" }).click();
  for (const part of [ui.why.locator(".live-ranges .drawing"), ui.why.locator(".clashes svg"), ui.chosen, ui.editor.locator(".cm-line").first()]) {
    await ui.settled();
    await expect(part).toBeInViewport({ ratio: 0.9 });
    await expect(ui.lesson).toBeInViewport({ ratio: 0.99 });
    const [above, own] = [await ui.lesson.boundingBox(), await part.boundingBox()];
    expect(own.y).toBeGreaterThanOrEqual(above.y + above.height);
    await ui.lesson.locator(".primary").click();
  }
});
