// Sending until it arrives. The server knows a seizure by its key, so sending again is always safe.

import { api } from "../intaglio.js";

const PAUSE = 3000;
const SLOWEST_BYTES_A_MILLISECOND = 5;

/** Post the form data. Only the server's refusal throws; anything else calls `onTrouble` and tries again. */
export async function deliver(url, body, onTrouble) {
  const patience = 20_000 + (body.get("photos")?.size ?? 0) / SLOWEST_BYTES_A_MILLISECOND;
  for (;;) {
    try {
      return await Promise.race([api(url, body), new Promise((_, giveUp) => setTimeout(giveUp, patience, {}))]);
    } catch (error) {
      if (error.status < 500 && error.status !== 429) throw error;
      onTrouble();
      await new Promise((wake) => {
        addEventListener("online", wake, { once: true });
        setTimeout(wake, PAUSE);
      });
    }
  }
}
