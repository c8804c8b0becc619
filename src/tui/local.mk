libfront_a_SOURCES += \
	src/tui/keyboard.c src/tui/keyboard.h \
	src/tui/log.c src/tui/log.h \
	src/tui/prompt.c src/tui/prompt.h \
	src/tui/recall.c src/tui/recall.h \
	src/tui/screen.c src/tui/screen.h \
	src/tui/signals.c src/tui/signals.h \
	src/tui/status.c src/tui/status.h \
	src/tui/terminal.c src/tui/terminal.h \
	src/tui/tui.c src/tui/tui.h
