// An unfinished check stays on the device, photographs included, until the server has it.
// A phone may drop the page while its camera is open. Where the browser refuses storage, the open page is all there is.

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("intaglio-roadside");
  opening.onupgradeneeded = () => opening.result.createObjectStore("drafts");
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = reject;
});

const inStore = (act) =>
  database
    .then((opened) => new Promise((resolve, reject) => {
      const transaction = opened.transaction("drafts", "readwrite");
      const request = act(transaction.objectStore("drafts"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    }))
    .catch(() => undefined);

// A phone may be shared, so a draft is filed under its officer as well as its page.
export const draftOf = (user, address) => ({
  load: () => inStore((store) => store.get([user, address])),
  save: (draft) => inStore((store) => store.put(draft, [user, address])),
  discard: () => inStore((store) => store.delete([user, address])),
});

export async function addressesWithDrafts(user) {
  const keys = await inStore((store) => store.getAllKeys());
  return (keys ?? []).filter(([owner]) => owner === user).map(([, address]) => address);
}
