libfront_a_SOURCES += \
	src/tui/colours.c \
	src/tui/encode.c \
	src/tui/host.c \
	src/tui/keyboard.c \
	src/tui/link.c \
	src/tui/log.c \
	src/tui/mouse.c \
	src/tui/painter.c \
	src/tui/pictures.c \
	src/tui/prompt.c \
	src/tui/recall.c \
	src/tui/reports.c \
	src/tui/screen.c \
	src/tui/signals.c \
	src/tui/status.c \
	src/tui/terminal.c \
	src/tui/tui.c
