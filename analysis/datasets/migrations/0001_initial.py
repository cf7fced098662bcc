import analysis.datasets.models
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('collection', '0001_initial'),
        ('jobs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Export',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('name', models.CharField(blank=True, max_length=100, verbose_name='Name')),
                ('version', models.PositiveIntegerField(default=1)),
                ('format', models.CharField(choices=[('ahwdb', 'AHWDB'), ('dad', 'DAD'), ('inkml', 'InkML'), ('jsonl', 'JSON Lines')], max_length=10, verbose_name='Format')),
                ('prompts', models.JSONField(blank=True, default=list)),
                ('groups', models.JSONField(blank=True, default=list)),
                ('writers', models.CharField(blank=True, help_text='Numbers, such as 1-20, 25.', max_length=2000, verbose_name='Writers')),
                ('pointers', models.JSONField(blank=True, default=list)),
                ('device', models.CharField(blank=True, help_text='Part of its name, such as iPad.', max_length=100, verbose_name='Device')),
                ('states', models.JSONField(default=analysis.datasets.models.usual_states)),
                ('public', models.BooleanField(default=False, verbose_name='Public release: only writers who agreed to one')),
                ('demographics', models.JSONField(blank=True, default=list)),
                ('exact_ages', models.BooleanField(default=False, verbose_name='Give exact ages, not bands')),
                ('cut_digits', models.BooleanField(default=False, verbose_name='Cut rows of digits into single digits')),
                ('pictures', models.BooleanField(default=True, verbose_name='In AHWDB, add a JPEG of each trial')),
                ('split', models.CharField(choices=[('sample', 'By sample, as in DAD'), ('writer', 'By writer')], default='sample', max_length=10, verbose_name='Split 70/15/15')),
                ('seed', models.PositiveIntegerField(default=0, verbose_name='Seed of the split')),
                ('file', models.CharField(blank=True, max_length=300)),
                ('size', models.PositiveBigIntegerField(default=0)),
                ('sha256', models.CharField(blank=True, max_length=64)),
                ('n_samples', models.PositiveIntegerField(default=0)),
                ('left_out', models.JSONField(default=dict)),
                ('members', models.BinaryField(default=bytes)),
                ('removed', models.JSONField(default=list)),
                ('outdated', models.BooleanField(default=False)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exports', to='collection.study')),
            ],
        ),
        migrations.CreateModel(
            name='Figures',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='collection.study')),
                ('values', models.JSONField(null=True)),
                ('stamp', models.CharField(blank=True, max_length=200)),
                ('counted', models.DateTimeField(null=True)),
                ('folder', models.CharField(blank=True, max_length=300)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('name', models.CharField(max_length=255)),
                ('file', models.CharField(blank=True, max_length=300)),
                ('confirmed', models.BooleanField(default=False)),
                ('report', models.JSONField(null=True)),
                ('preview', models.JSONField(default=list)),
                ('writer', models.CharField(blank=True, max_length=100, verbose_name='Writer, where the files name none')),
                ('text', models.CharField(blank=True, max_length=200, verbose_name='Text, where the files give none')),
                ('rotate', models.PositiveSmallIntegerField(choices=[(0, 'None'), (90, 'Quarter'), (180, 'Half'), (270, 'Three Quarters')], default=0, help_text='Turns the ink clockwise, in degrees.')),
                ('skip_bad', models.BooleanField(default=False, verbose_name='Skip the bad files and lines')),
                ('same_writers', models.BooleanField(default=False, verbose_name='Writers of the same name or number are the same people')),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='collection.study')),
            ],
        ),
        migrations.CreateModel(
            name='Shape',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=32)),
                ('writer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='collection.writer')),
            ],
        ),
    ]
