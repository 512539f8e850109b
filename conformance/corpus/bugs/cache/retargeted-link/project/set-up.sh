ln -s en language
