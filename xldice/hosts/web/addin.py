"""The files that make the site an Excel add-in, generated from the catalogue."""

import json
import re
from html import escape
from typing import Any
from urllib.parse import quote, urlsplit

from xldice import __version__
from xldice.catalogue import FUNCTIONS, Function
from xldice.catalogue.declaration import Parameter
from xldice.errors import CommandError
from xldice.hosts.web import icon
from xldice.hosts.web.templating import filled
from xldice.hosts.zips import Files, zipped

NAMESPACE = "XLDICE"
# Workbooks name the add-in by this, so it is the same for every release and wherever the site is hosted.
_ID = "5f94035b-ffa0-4c48-98ab-63d109e98d9c"
_SUMMARY = "Exact dice odds and Monte Carlo simulation as formulas."
_RESERVED = re.compile(
    "arguments|await|break|calculate|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|"
    "extends|false|finally|for|function|if|implements|import|in|instanceof|interface|invocation|let|new|null|package|"
    "private|protected|public|return|static|super|switch|this|throw|true|try|typeof|var|void|while|with|yield"
)


def base_url(typed: str) -> str:
    """The site's address as the manifests need it: https, and ending in a slash."""
    text = typed.strip()
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        host = (parts.hostname or "").encode("idna").decode() + (f":{parts.port}" if parts.port else "")
    except ValueError:
        host = ""
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]*(:\d+)?", host) or parts.username or parts.query or parts.fragment:
        raise CommandError(f'"{typed}" is not the address of a site: write one such as https://example.org/dice/')
    if parts.scheme != "https":
        raise CommandError(f'Excel loads an add-in only over https, but the address is "{typed}"')
    path = quote(parts.path.removesuffix("/index.html").rstrip("/"), safe="/%")
    return f"https://{host}{path}/"


def files(url: str | None, app_folder: str) -> Files:
    """The functions' script and metadata, the icons and, once the site's address is known, the manifests."""
    stubs = "\n".join(map(_stub, FUNCTIONS.values()))
    described = [_metadata(function, url) for function in FUNCTIONS.values()]
    made = {
        "functions.js": filled("functions.js", app=app_folder, stubs=stubs),
        "functions.json": json.dumps({"allowErrorForDataTypeAny": True, "functions": described}, indent=1).encode(),
        "outline.png": icon.png(32, outline=True),
        **{f"icon-{size}.png": icon.png(size) for size in (16, 32, 64, 80, 192)},
    }
    if url:
        major, minor, patch = re.findall(r"\d+", __version__)[:3]
        # Office refuses a version below 1.
        version = f"{int(major) + 1}.{minor}.{patch}"
        values = {"id": _ID, "version": version, "url": url, "namespace": NAMESPACE, "summary": _SUMMARY}
        made |= {name: filled(name, colour=icon.COLOUR, **values) for name in ("manifest.xml", "manifest.json")}
        made["manifest.zip"] = zipped({name: made[name] for name in ("manifest.json", "icon-192.png", "outline.png")})
    return made


def reference() -> str:
    """Every function's help as HTML, under its category."""
    sections: dict[str, str] = {}
    for function in FUNCTIONS.values():
        texts = [function.summary, *filter(None, function.details.split("\n\n"))]
        paragraphs = "".join(f"<p>{_with_code(text)}</p>" for text in texts)
        terms = "".join(
            f"<dt>{each.name}</dt><dd>{_with_code(each.help)}</dd>" for each in function.parameters[: function.named]
        )
        entry = f'<section id="{function.name}"><h3>{escape(function.usage)}</h3>{paragraphs}<dl>{terms}</dl></section>'
        sections[function.category] = f"{sections.get(function.category, '')}{entry}\n"
    return "".join(f"<h2>{escape(category)}</h2>\n{entries}" for category, entries in sections.items())


def _with_code(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _name(parameter: Parameter) -> str:
    """With an underscore after a word that JavaScript or the stub keeps for itself, such as "throw"."""
    return parameter.name + "_" * bool(_RESERVED.fullmatch(parameter.name))


def _metadata(function: Function, url: str | None) -> dict[str, Any]:
    # Every argument is a matrix of anything, since any of them may be a range, and so may the result.
    parameters = [
        {"name": _name(each), "description": each.help, "type": "any", "dimensionality": "matrix"}
        | ({"optional": True} if each.optional else {})
        for each in function.parameters
    ]
    return {
        "id": function.name,
        "name": function.name,
        "description": function.summary,
        **({"helpUrl": f"{url}help.html#{function.name}"} if url else {}),
        "parameters": parameters,
        "result": {"dimensionality": "matrix"},
        "options": {"cancelable": True, "requiresAddress": True} | ({"volatile": True} if function.volatile else {}),
    }


def _stub(function: Function) -> str:
    """The function in JavaScript, tagged so that Microsoft's tool can check it against our metadata."""
    tags = [f"@customfunction {function.name}", "@cancelable", "@requiresAddress", *["@volatile"] * function.volatile]
    tags += [f"@param {{any[][]}} {f'[{_name(x)}]' if x.optional else _name(x)}" for x in function.parameters]
    tags += ["@param {CustomFunctions.CancelableInvocation} invocation", "@returns {Promise<any[][]>}"]
    names = ", ".join([*map(_name, function.parameters), "invocation"])
    return "\n".join(
        [
            "/**",
            *(f" * {tag}" for tag in tags),
            " */",
            f"function {function.name}({names}) {{",
            f'  return calculate("{function.name}", [...arguments]);',
            "}",
            f'CustomFunctions.associate("{function.name}", {function.name});\n',
        ]
    )
