#include "tui/keyboard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { ESCAPE = 27, END_OF_INPUT = 4, PATIENCE = 500 };

static const char PASTE_START[] = "\033[200~", PASTE_END[] = "\033[201~";

static bool ended, pasting;
static char recent[sizeof PASTE_START];
static const char *made_up = "";

bool plg_keyboard_ready(int milliseconds)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int ready;
    do
        ready = poll(&input, 1, milliseconds);
    while (ready < 0 && errno == EINTR);
    return ready > 0 && !ended;
}

bool plg_keyboard_ended(void)
{
    return ended;
}

static int next_byte(int milliseconds)
{
    unsigned char byte;
    if (!plg_keyboard_ready(milliseconds))
        return EOF;
    /* Ctrl-C empties the terminal's queue, and may have done so since the poll. */
    const int flags = fcntl(STDIN_FILENO, F_GETFL);
    fcntl(STDIN_FILENO, F_SETFL, flags | O_NONBLOCK);
    const ssize_t count = read(STDIN_FILENO, &byte, 1);
    ended = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    fcntl(STDIN_FILENO, F_SETFL, flags);
    return count == 1 ? byte : EOF;
}

bool plg_keyboard_pasting(void)
{
    return pasting;
}

int plg_keyboard_byte(void)
{
    int byte = *made_up ? (unsigned char)*made_up++ : next_byte(pasting ? PATIENCE : 0);
    if (byte == EOF && pasting) {
        made_up = PASTE_END;
        byte = (unsigned char)*made_up++;
    }
    if (byte == EOF)
        return EOF;
    memmove(recent, recent + 1, sizeof recent - 2);
    recent[sizeof recent - 2] = (char)byte;
    pasting = strcmp(recent, PASTE_START) == 0 || (pasting && strcmp(recent, PASTE_END) != 0);
    return byte;
}

/* The last byte of a sequence such as ESC [ 1 ; 2 A, or ESCAPE if that key came alone. */
static int finish_sequence(void)
{
    int byte = next_byte(PLG_SEQUENCE_WAIT);
    if (byte != '[' && byte != 'O')
        return ESCAPE;
    do
        byte = next_byte(PLG_SEQUENCE_WAIT);
    while (byte >= ' ' && byte < '@');
    return byte;
}

bool plg_keyboard_press(enum plg_press *press)
{
    static const struct {
        char in_sequence, alone;
        enum plg_press press;
    } keys[] = {
        {'D', 'h', PLG_PRESS_LEFT},      {'C', 'l', PLG_PRESS_RIGHT},
        {'A', 'k', PLG_PRESS_UP},        {'B', 'j', PLG_PRESS_DOWN},
        {'M', '\r', PLG_PRESS_ENTER},    {'M', '\n', PLG_PRESS_ENTER},
        {ESCAPE, 'q', PLG_PRESS_ESCAPE}, {ESCAPE, END_OF_INPUT, PLG_PRESS_ESCAPE},
    };
    const int first = next_byte(0), last = first == ESCAPE ? finish_sequence() : EOF;
    for (size_t i = 0; i < PLG_COUNT_OF(keys); i++)
        if (first == keys[i].alone || last == keys[i].in_sequence) {
            *press = keys[i].press;
            return true;
        }
    return false;
}
