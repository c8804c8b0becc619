libfront_a_SOURCES += \
	src/plot/canvas.h src/plot/cell_canvas.c \
	src/plot/cells.c src/plot/cells.h \
	src/plot/figure.c src/plot/figure.h \
	src/plot/frame.c src/plot/frame.h \
	src/plot/glyph.c src/plot/glyph.h \
	src/plot/palette.c src/plot/palette.h \
	src/plot/picture.c src/plot/picture.h \
	src/plot/scale.c src/plot/scale.h \
	src/plot/heading.c src/plot/layers.c
