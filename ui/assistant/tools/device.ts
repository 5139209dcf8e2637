import { defineTool, NothingChangedError, type Tool } from "toolgate";
import * as z from "zod";
import { heldIf, presentIf, talosRecord } from "./checks.ts";
import { openLink } from "./open-link.ts";

let wakeLock: WakeLockSentinel | undefined;
const isAwake = (): boolean => wakeLock !== undefined && !wakeLock.released;

/** Browsers load their voices after the first time that a page asks for them. */
async function localVoices(): Promise<SpeechSynthesisVoice[]> {
  if (speechSynthesis.getVoices().length === 0) {
    await new Promise((resolve) => {
      speechSynthesis.addEventListener("voiceschanged", resolve, { once: true });
      setTimeout(resolve, 1000);
    });
  }
  // Any other voice sends the text to a server.
  return speechSynthesis.getVoices().filter((voice) => voice.localService);
}

export const DEVICE_TOOLS: Tool[] = [
  defineTool({
    name: "time_now",
    description: "Get today's date, the time and the time zone.",
    parameters: z.object({}),
    summary: () => "Check the date and time",
    execute() {
      const now = new Date();
      // Swedish writes dates in ISO order.
      const [date, time] = now.toLocaleString("sv").split(" ");
      const weekday = now.toLocaleDateString("en", { weekday: "long" });
      return { date, time, weekday, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
    },
  }),
  defineTool({
    name: "device_speak",
    description: "Say something aloud through the speaker.",
    parameters: z.object({ text: z.string().min(1).max(2000) }),
    summary: () => "Speak aloud",
    premise: async () => presentIf("speechSynthesis" in window && (await localVoices()).length),
    async execute({ text }, { signal }) {
      const voices = await localVoices();
      const voice = voices.find(({ lang }) => lang === navigator.language) ?? voices[0];
      if (!voice) throw new NothingChangedError("This device has no voice of its own.");
      signal.addEventListener("abort", () => speechSynthesis.cancel());
      return new Promise((resolve, reject) => {
        const speech = Object.assign(new SpeechSynthesisUtterance(text), { voice });
        speech.onend = () => resolve("Spoken.");
        speech.onerror = ({ error }) => reject(new Error(`Speech stopped: ${error}.`));
        speechSynthesis.speak(speech);
      });
    },
  }),
  defineTool({
    name: "device_vibrate",
    description: "Vibrate the device.",
    parameters: z.object({ milliseconds: z.int().min(1).max(5000) }),
    summary: ({ milliseconds }) => `Vibrate for ${milliseconds} ms`,
    premise: () => presentIf("vibrate" in navigator),
    execute: ({ milliseconds }) => ({ accepted: navigator.vibrate(milliseconds) }),
    // A browser accepts the request even on a device that has no motor.
    postcondition: (_, output) => (output?.accepted === false ? "failed" : "unknown"),
  }),
  defineTool({
    name: "device_location",
    description: "Get where the device is.",
    parameters: z.object({}),
    summary: () => "Find out where you are",
    premise: async () =>
      presentIf((await navigator.permissions.query({ name: "geolocation" })).state !== "denied"),
    execute: () =>
      new Promise((resolve, reject) =>
        navigator.geolocation.getCurrentPosition(
          ({ coords: { latitude, longitude, accuracy } }) =>
            resolve({ latitude, longitude, accuracyMetres: accuracy }),
          reject,
          { timeout: 20_000 },
        ),
      ),
  }),
  defineTool({
    name: "device_keep_awake",
    description: "Keep the screen on while this page is in view, or let it sleep again.",
    parameters: z.object({ on: z.boolean() }),
    summary: ({ on }) => (on ? "Keep the screen on" : "Let the screen sleep again"),
    premise: ({ on }) => presentIf("wakeLock" in navigator && isAwake() !== on),
    async execute({ on }) {
      if (on) wakeLock = await navigator.wakeLock.request("screen");
      else await wakeLock?.release();
      return { on };
    },
    postcondition: ({ on }) => heldIf(isAwake() === on),
  }),
  defineTool({
    name: "device_compose",
    description: "Open an email, ready to send, in the user's mail app.",
    parameters: z.object({ to: z.email(), subject: z.string(), body: z.string() }),
    security: talosRecord("device_compose", { destinations: ["to"] }),
    summary: ({ to }) => `Write an email to ${to}`,
    execute(mail) {
      const [to, subject, body] = [mail.to, mail.subject, mail.body].map(encodeURIComponent);
      openLink(`mailto:${to?.replace("%40", "@")}?subject=${subject}&body=${body}`);
      return "The browser was asked to open the draft. Nothing is sent until the user sends it.";
    },
  }),
];
