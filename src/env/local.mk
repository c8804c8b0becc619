libpolgrad_a_SOURCES += src/env/env.c src/env/env.h
lane_sources += \
	src/env/acrobot.c \
	src/env/cartpole.c \
	src/env/cartpole_gym.c \
	src/env/control.h \
	src/env/mountaincar.c \
	src/env/pendulum.c \
	src/env/tasks.c
