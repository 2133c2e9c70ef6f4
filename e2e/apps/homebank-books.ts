/** A HomeBank file with a currency, and nothing else. */
export const EMPTY_BOOKS = `<?xml version="1.0"?>
<homebank v="1.4" d="050600">
<properties title="Books" curr="1"/>
<cur key="1" flags="0" iso="USD" name="US Dollar" symb="$" syprf="1" dchar="." gchar="," frac="2" rate="0" mdate="0"/>
</homebank>
`;
