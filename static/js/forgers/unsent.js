// A seizure whose page was closed before it was sent must not be forgotten on the phone.

import { addressesWithDrafts } from "./drafts.js";

const notice = document.querySelector("[data-unsent]");
const [address] = await addressesWithDrafts(notice.dataset.unsent);
if (address) notice.querySelector("a").href = address;
notice.hidden = !address;
