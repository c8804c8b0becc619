# Turns a page that reads well in the repository into the Markdown that lowdown makes a man page of.
# A page begins "# NAME(SECTION): what it is about", and its sections are "##" headings.

# lowdown would take the marks in c_t, 2^k and w* for emphasis or superscripts.
function protect(text,    out, before, mark) {
    while (match(text, /\\.|\*+|[`_^]/)) {
        out = out substr(text, 1, RSTART - 1)
        before = substr(out, length(out))
        mark = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        if (mark == "`")
            in_code = !in_code
        else if (!in_code && mark == "*" && (stressed || before ~ /^[ (]?$/ && text ~ /^[^ ]/))
            stressed = !stressed
        else if (!in_code && length(mark) == 1 && out ~ /[^ ]/)
            mark = "\\" mark
        out = out mark
    }
    return out text
}

NR == 1 {
    name = section = page
    sub(/\.[0-9]$/, "", name)
    sub(/.*\./, "", section)
    sub(/^# */, "")
    if (index($0, name) == 1)
        sub(/^[^ ]* *(- |— |– )?/, "")
    printf "title: %s\nsection: %s\nsource: %s\n\n", toupper(name), section, source
    printf "# NAME\n\n%s - %s\n", name, $0
    next
}

!begun && NF {
    begun = 1
    if (!/^## /)
        print "# DESCRIPTION\n"
}

/^ *```/ { fenced = !fenced }

!NF { in_code = stressed = 0 }

!fenced && !/^(    | *```)/ {
    $0 = protect($0)
    if (sub(/^## /, "# ") && !/`/)
        $0 = toupper($0)
    else
        sub(/^###/, "##")
    # A link within the repository leads nowhere once installed, so only its text stays.
    while (match($0, /\[[^]]*\]\([^):]*\)/)) {
        link = substr($0, RSTART + 1, RLENGTH - 1)
        sub(/\].*/, "", link)
        $0 = substr($0, 1, RSTART - 1) link substr($0, RSTART + RLENGTH)
    }
}

{ print }
