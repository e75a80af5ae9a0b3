/** Fill the {places} of a sentence that the template has translated. */
export const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (place, name) => values[name]);
