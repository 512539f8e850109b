rm language
ln -s fr language
