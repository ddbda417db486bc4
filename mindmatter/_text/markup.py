"""What people's text holds besides prose: HTML, links, and line breaks written out as \\n."""

_BLOCKS = "br|p|div|li|ul|ol|tr|td|th|table|hr|h[1-6]|blockquote|pre|body|html|head|title|section|article"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|sub|sup|small|big|code|center|tbody|thead|meta|link|mark|o:p"
# Only a known name makes a tag, and only with attributes that have values: "<very good>" and "a <b or c> d" are prose.
_ATTRIBUTES = r"(?:\s[^<>=]{0,50}=[^<>]{0,2000})?\s*/?>"

BREAK = rf"</?(?:{_BLOCKS}){_ATTRIBUTES}|(?<![A-Z]:)(?-i:\\[nr])"
MARKUP = (
    rf"<(?:script|style)\b[^<>]{{0,500}}>[^<]{{0,100000}}</(?:script|style)\s*>|<!--[^>]{{0,2000}}>|<!doctype[^<>]{{0,200}}>"
    rf"""|</?(?:{_INLINE}){_ATTRIBUTES}|(?-i:\\t)|(?:https?://|www\.)[^\s<>"]+"""
)
ENTITY = r"&[#]?\w{1,10};"
