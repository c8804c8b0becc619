libfront_a_SOURCES += \
	src/plot/cairo_canvas.c \
	src/plot/cell_canvas.c \
	src/plot/cells.c \
	src/plot/digest.c \
	src/plot/figure.c \
	src/plot/font.c \
	src/plot/frame.c \
	src/plot/glyph.c \
	src/plot/heading.c \
	src/plot/layers.c \
	src/plot/layout.c \
	src/plot/palette.c \
	src/plot/paper.c \
	src/plot/picture.c \
	src/plot/scale.c \
	src/plot/theme.c
